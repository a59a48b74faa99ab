"""Forms and cards for the tests: an ordinary form, and the largest that are allowed."""

from dataclasses import replace
from datetime import UTC, datetime
from string import ascii_lowercase

from whenbot.platforms.cards import Button, Card, Code, Link, Moment, Strong
from whenbot.platforms.forms import Choice, Entry, Field, Form

FORM = Form(
    "edit:a1:3",
    "Edit a schedule",
    "Save",
    (
        Field("text", "Text", Entry.LINES, "Standup", required=True),
        Field("when", "When", hint="English or cron", example="weekdays at 9"),
        Field("kind", "Kind", Entry.CHOICE, "m", choices=(Choice("m", "Message"), Choice("p", "Prompt"))),
        Field("channels", "Channels", Entry.CHANNELS, "<#C0ENG|eng>"),
        Field("people", "People", Entry.PEOPLE),
    ),
    (Button("More", "more"),),
)
OPENER = Card("Fill in the form", buttons=(Button("Edit", "form:edit:a1"), Button("Pause", "pause:a1")))


def changed(form, **fields):
    """Each keyword is a field's key, with a dict of what to change in it."""
    return replace(form, fields=tuple(replace(field, **fields.get(field.key, {})) for field in form.fields))


def largest_form(letter, error=""):
    values = {
        Entry.LINE: letter * 3000,
        Entry.LINES: f"{letter}\n" * 1500,
        Entry.CHOICE: f"{24:075}",
        Entry.CHANNELS: " ".join(f"<#C0{number}>" for number in range(10)),
        Entry.PEOPLE: " ".join(f"<@U0{number}>" for number in range(10)),
    }
    choices = tuple(Choice(f"{number:075}", f"{number:02}{letter * 73}") for number in range(25))
    fields = []
    for number, entry in enumerate(list(Entry) * 8):
        key, label = ascii_lowercase[number // 26] + ascii_lowercase[number % 26], f"{number:02}{letter * 43}"
        fields.append(Field(key, label, entry, values[entry], letter * 100, letter * 100, choices, True, error))
    return Form("f" * 60, letter * 24, letter * 24, tuple(fields), _buttons(letter))


def largest_card(number, letter):
    spans = (
        Strong(letter),
        Code(letter),
        Link(letter, "https://a.example/"),
        Moment(datetime.now(UTC), letter),
        letter,
    )
    return Card(f"Card {number}.", letter * 4000, (spans * 6,) * 100, letter * 4000, _buttons(letter))


def _buttons(letter):
    return tuple(Button(letter * 75, "a" * 80, danger=True) for _ in range(10))
