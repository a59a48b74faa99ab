"""How each field of the schedule form is worded."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from whenbot.platforms.forms import Choice, Entry, Field, FormLimits
from whenbot.platforms.splitting import units
from whenbot.schedules.sheets import NO, YES, Key, Offer, Preset, Sheet
from whenbot.store.states import LIVE, Kind

_MOST_CHOICES = 25
_NO_PROMPT = Choice("-", "None")  # a choice's value cannot be empty, and no name begins with a dash
_TOO_LONG = "Too long to show here. Leave this empty to keep it, or write what replaces it."


def _choice(key: Key, label: str, values: Iterable[str], hint: str = "") -> Field:
    labels = {str(Preset.WRITTEN): "As written"}
    choices = tuple(Choice(str(value), labels.get(value, value.capitalize())) for value in values)
    return Field(key, label, Entry.CHOICE, hint=hint, choices=choices, required=True)


_FIELDS = (
    _choice(Key.KIND, "Kind", Kind, "A message is sent word for word. A prompt or a routine goes to the agent."),
    Field(Key.TEXT, "Text", Entry.LINES, example="Standup in 5"),
    Field(Key.SAVED, "Saved prompt", hint="In place of a text. It follows later changes to the prompt."),
    Field(Key.WHEN, "When", hint="In plain English, or cron.", example="every weekday at 9:25am", required=True),
    _choice(Key.PRESET, "Repeat", Preset, "With one of these, When is just the first time, like “Friday at 9am”."),
    Field(Key.ZONE, "Time zone", hint="A city or a zone.", example="Toronto"),
    Field(Key.START, "Start", hint="For a time that repeats. If empty, it starts now.", example="1 March"),
    Field(Key.END, "End", hint="A day, or a count like “10 times”. If empty, it goes on.", example="31 December"),
    Field(Key.TO, "Channels", Entry.CHANNELS),
    Field(Key.PEOPLE, "People", Entry.PEOPLE, hint="Each gets it by DM."),
    _choice(Key.STATUS, "Status", LIVE),
    Field(Key.NAME, "Name", hint="To use in place of its id.", example="standup"),
    Field(Key.DESCRIPTION, "Description", Entry.LINES, hint="What it is for. It is never posted."),
    Field(Key.PLACES, "Other places", hint="A link to a thread, or a channel like discord:4567."),
    Field(Key.LATE, "Send late", hint="If I was down at the time: always, never, or a limit.", example="2 hours"),
    Field(Key.HEADS_UP, "Heads-up", hint="A short post this long before each time.", example="10 minutes"),
    _choice(Key.REPLACES, "Replace the previous post", (NO, YES)),
    Field(Key.ABOVE, "Line above the result", hint='Sent word for word. For a ping, type: edit ID above "@role"'),
    Field(
        Key.GATE,
        "Gate",
        hint="It runs only then. A message with no text posts what the gate found.",
        example="when https://example.com changes",
    ),
    Field(Key.AGENT, "Agent", hint="Whose model and tools it uses."),
    Field(Key.BUDGET, "Monthly budget", hint="In US dollars. If empty, the usual one.", example="$5"),
    Field(Key.CONTEXT, "Context", Entry.LINES, hint="Steps that come first, one a line.", example="memory open bugs"),
    Field(Key.ROUTES, "Routes", Entry.LINES, hint="Where else the result goes, one a line.", example="push phone"),
    _choice(Key.HOLD, "Hold for approval", (NO, YES), "Each result waits until you approve it."),
    Field(Key.SETTINGS, "Other settings", Entry.LINES, hint="As you would type them.", example="test first"),
)
FIELDS = {Key(field.key): field for field in _FIELDS}
_FOR_AGENTS = {
    Key.TEXT: {"hint": "The message, the instruction, or a flow's name and values."},
    Key.SETTINGS: {"example": "tools fetch; timeout 10 minutes; test first"},
}


def field_of(key: Key, sheet: Sheet, offer: Offer, limits: FormLimits, error: str) -> Field:
    field = replace(FIELDS[key], key=str(key), value=sheet.values[key], error=re.sub("`([^`]*)`", r"“\1”", error))
    if Key.GATE in offer.keys:
        words = _FOR_AGENTS.get(key, {})
        field = replace(field, hint=words.get("hint", field.hint), example=words.get("example", field.example))
    elif key is Key.TEXT:
        field = replace(field, required=not sheet.schedule_id)
    if _is_too_long(field.value, limits):
        return replace(field, value="", hint=_TOO_LONG, example="", required=False)
    if key is Key.AGENT:
        return _among(field, offer.definitions.agent_names)
    if key is Key.SAVED:
        return _among(field, offer.prompts, _NO_PROMPT)
    if field.choices and field.value not in (choice.value for choice in field.choices):
        return replace(field, value=sheet.opened[key])
    return field


def with_answers(sheet: Sheet, answers: Mapping[str, str], limits: FormLimits) -> Sheet:
    """Undoes what `field_of` did to fit a value on a form."""
    unshown = {key for key in Key if _is_too_long(sheet.values[key], limits)}
    given = {key: value for key, value in answers.items() if value.strip() or key not in unshown}
    return sheet.filled(given | ({Key.SAVED: ""} if given.get(Key.SAVED) == _NO_PROMPT.value else {}))


def _is_too_long(value: str, limits: FormLimits) -> bool:
    return limits.characters is not None and units(value) > limits.characters


def _among(field: Field, names: Iterable[str], *first: Choice) -> Field:
    """A list, if there are few enough for one. It has the present value, even one that no longer exists."""
    choices = (*first, *(Choice(name, name) for name in dict.fromkeys([*names, field.value]) if name))
    if len(choices) > _MOST_CHOICES:
        return field
    return replace(field, entry=Entry.CHOICE, choices=choices, value=field.value or choices[0].value, required=True)
