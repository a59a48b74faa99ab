"""Hands a form back when it could not be taken, through no fault of what was typed."""

from contextlib import suppress

from fastapi import Request
from starlette.exceptions import HTTPException

from whenbot.cards.fields import FIELDS
from whenbot.platforms.forms import Entry
from whenbot.schedules.sheets import Key

_LABELS = {key: field.label for key, field in FIELDS.items() if field.entry is not Entry.CHOICE} | {Key.TO: "Where"}


async def typed_in(request: Request) -> dict[str, str]:
    return {name: value for name, value in (await request.form()).items() if isinstance(value, str)}


async def posted_in(request: Request) -> dict[str, str]:
    """Nothing, where it was no form or cannot be read."""
    with suppress(HTTPException):
        return await typed_in(request) if request.method == "POST" else {}
    return {}


def words_in(posted: dict[str, str]) -> dict[str, str]:
    """What a person would have to type again, by its label."""
    return {label: posted[key] for key, label in _LABELS.items() if posted.get(key)}
