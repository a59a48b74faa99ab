"""Renders a page. Whatever a template is given is escaped, so it stays text."""

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from whenbot.web.site import csrf_token

_TEMPLATES = Environment(
    loader=PackageLoader("whenbot.web"), autoescape=True, undefined=StrictUndefined, auto_reload=False
)


def page(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(template).render(csrf=csrf_token(request), **values), status)
