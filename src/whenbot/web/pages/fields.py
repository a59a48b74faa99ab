"""Lays the schedule form out as a page."""

from dataclasses import dataclass, replace

from whenbot.cards import wording
from whenbot.cards.fields import field_of
from whenbot.platforms.forms import Entry, Field, FormLimits
from whenbot.schedules.actors import Actor
from whenbot.schedules.sheets import TARGETS, Errors, Key, Offer, Sheet
from whenbot.store.records import Schedule
from whenbot.web.checking import BY_ID
from whenbot.web.pages.sheets import WHERE, Opening

_MAIN = (Key.KIND, Key.TEXT, Key.SAVED, Key.WHEN, Key.ZONE, WHERE, Key.NAME)
_FOLDED = {
    "Repeat, start and end": (Key.PRESET, Key.STATUS, Key.START, Key.END),
    "Posting": (Key.LATE, Key.HEADS_UP, Key.REPLACES, Key.ABOVE),
    "Gate and agent": (Key.GATE, Key.AGENT, Key.BUDGET, Key.CONTEXT, Key.ROUTES, Key.HOLD),
    "Description and other settings": (Key.DESCRIPTION, Key.SETTINGS),
}


@dataclass(frozen=True)
class Section:
    title: str
    fields: list[Field]
    is_open: bool  # something in it was typed, or is wrong


@dataclass(frozen=True)
class Layout:
    main: list[Field]
    sections: list[Section]
    faulty: list[Field]


def layout_of(
    actor: Actor, sheet: Sheet, opening: Opening, offer: Offer, errors: Errors, schedule: Schedule | None
) -> Layout:
    shown, said = replace(sheet, values=opening.shown(sheet.values)), _placed(errors, offer, schedule)
    fields = {key: field_of(key, shown, offer, FormLimits(), said.get(key, "")) for key in offer.keys}
    fields[WHERE] = _where(actor, fields[WHERE])
    touched = sheet.changed | said.keys()
    sections = [
        Section(title, [fields[key] for key in keys if key in fields], not touched.isdisjoint(keys))
        for title, keys in _FOLDED.items()
    ]
    main = [fields[key] for key in _MAIN if key in fields]
    return Layout(main, [one for one in sections if one.fields], [one for one in fields.values() if one.error])


def _placed(errors: Errors, offer: Offer, schedule: Schedule | None) -> Errors:
    """One about a field that is not on the page must still be seen."""
    placed: Errors = {}
    for key, error in errors.items():
        at = WHERE if key in TARGETS else key if key in offer.keys else Key.TEXT
        placed.setdefault(at, wording.spoken(error, schedule) if schedule else error)
    return placed


def _where(actor: Actor, field: Field) -> Field:
    if actor.is_operator:
        example, hint = (
            "slack:#eng",
            "Channels or people, each with its platform: slack:#eng, slack:U0123, discord:4567.",
        )
    else:
        person = f", a person like {BY_ID[actor.platform]}" if actor.platform in BY_ID else ""
        example, hint = "#eng", f"Any of: me, a channel like #eng{person}, or a link to a thread."
    return replace(field, label="Where", entry=Entry.LINE, hint=hint, example=example, required=True)
