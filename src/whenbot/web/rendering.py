"""Renders a page. Whatever a template is given is escaped, so it stays text."""

import json
import re

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from whenbot.cards import reports, wording
from whenbot.cards.answers import prose
from whenbot.cards.schedule import next_times
from whenbot.platforms.cards import plain_text
from whenbot.web.site import csrf_token, site_of

_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)

_TEMPLATES = Environment(
    loader=PackageLoader("whenbot.web"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"wording": wording, "next_times": next_times}
_TEMPLATES.filters |= {
    "brief": reports.brief,
    "cost": reports.cost,
    "percent": reports.percent,
    "plural": wording.plural,
    "prose": prose,
    "plain": plain_text,
    "sort_of": lambda span: type(span).__name__,
    "number": "{:,}".format,
    "label": lambda state: state.replace("_", " ").capitalize(),
    "readable": lambda value: value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False),
}
_TEMPLATES.tests["web_address"] = lambda url: bool(url and _WEB_ADDRESS.fullmatch(url))


def page(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    command = f"/{site_of(request).settings.command}"
    common = {"csrf": csrf_token(request), "status": status, "path": request.url.path, "command": command}
    text = _TEMPLATES.get_template(template).render(common | values)
    # JSON that a tool or a model wrote can hold half a character.
    return HTMLResponse(text.encode(errors="replace"), status)
