"""Builds the views that a modal shows."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from whenbot.platforms.forms import Form
from whenbot_slack.api import Json
from whenbot_slack.arrivals import Modal, Origin
from whenbot_slack.fields import clip, input_block, is_unchanged, plain
from whenbot_slack.messages import actions
from whenbot_slack.richtext import Paragraph, Shape, Words, rich_text

TITLE = "Whenbot"

_ERROR = 1000


def form_view(form: Form, origin: Origin, over: Modal | None = None) -> Json:
    # Two answers to the same view give the same ids, so that the second keeps what was typed after the first.
    edition, entered = (digest(over.hash), over.entered) if over else ("0", {})
    wrong = [field.label for field in form.fields if field.error]
    # A long form scrolls, so its errors may be out of sight.
    blocks = [_warning(f"Please check: {', '.join(wrong)}")] if wrong else []
    for field in form.fields:
        blocks.append(input_block(field, entered.get(field.key), edition))
        if field.error:
            blocks.append(_warning(field.error))
    if form.buttons:
        blocks.append(actions(form.buttons))
    view = _view(form.id, form.title, blocks, origin.metadata("" if wrong else shape_of(form)))
    return view | {"submit": plain(form.submit, 24), "close": plain("Cancel", 24)}


def form_again(form: Form, modal: Modal) -> Json:
    """The acknowledgement of a submission that shows this form. Slack's own errors can change nothing else."""
    errors = [field for field in form.fields if field.error]
    same = modal.shape == shape_of(form) and all(is_unchanged(one, modal.entered[one.key]) for one in form.fields)
    if errors and same:
        at_fields = {modal.entered[field.key].block: clip(field.error, _ERROR) for field in errors}
        return {"response_action": "errors", "errors": at_fields}
    return {"response_action": "update", "view": form_view(form, modal.origin, modal)}


def waiting_view(origin: Origin, over: Modal | None = None) -> Json:
    """It cannot be sent twice. It shows what was typed, which can then be copied if no answer ever comes."""
    blocks = [_words("One moment…")]
    for one in over.typed if over else ():
        label, value = Words(one.label, ("bold",)), Words(one.value)
        blocks.append(rich_text([Paragraph(Shape.TEXT, (label,)), Paragraph(Shape.CODE, (value,))], {}))
    return _view("whenbot_waiting", over.title if over else TITLE, blocks, origin.metadata())


def card_view(blocks: Sequence[Json], origin: Origin, title: str) -> Json:
    return _view("whenbot_card", title, blocks or [_words("You can close this.")], origin.metadata())


def shape_of(form: Form) -> str:
    """Stands for all of a form but its values and errors. A view with errors written into it has no shape."""
    return digest(repr(replace(form, fields=tuple(replace(field, value="", error="") for field in form.fields))))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _view(id: str, title: str, blocks: Sequence[Json], metadata: str) -> Json:
    return {
        "type": "modal",
        "callback_id": id,
        "title": plain(title, 24),
        "close": plain("Close", 24),
        "blocks": blocks,
        "private_metadata": metadata,
    }


def _words(text: str) -> Json:
    return {"type": "section", "text": plain(text, 3000)}


def _warning(text: str) -> Json:
    return {"type": "context", "elements": [plain(f"⚠️ {text}", _ERROR)]}
