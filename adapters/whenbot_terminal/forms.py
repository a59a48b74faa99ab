"""Asks for a form's fields, one by one."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from whenbot.platforms.forms import Entry, Field, Form
from whenbot_terminal.keyboard import CLEAR, SAVE, Keyboard
from whenbot_terminal.screen import Screen

_CANCEL, _AGAIN = "/cancel", "/again"


@dataclass(frozen=True)
class Filled:
    values: dict[str, str]
    button: str  # its action, if the form was not sent


class Filling:
    """One showing of a form."""

    def __init__(self, form: Form, keyboard: Keyboard, screen: Screen) -> None:
        self._form = form
        self._keyboard = keyboard
        self._screen = screen
        self._values = {field.key: field.value for field in form.fields}
        self._endings = {SAVE: ""} | {f"/{button.label.lower()}": button.action for button in form.buttons}
        self._commands = (*self._endings, _AGAIN, _CANCEL)

    async def fill(self, answered: Collection[str]) -> Filled | None:
        """`answered` are the keys of an earlier showing, which are asked only if in error. None if it is abandoned."""
        self._screen.show_form(self._form, "" if answered else self._keyboard.advice)
        in_error = [field for field in self._form.fields if field.error]
        command = await self._ask_each(in_error or [field for field in self._form.fields if field.key not in answered])
        while command == _AGAIN:
            command = await self._ask_each(self._form.fields)
        return None if command == _CANCEL else Filled(self._values, self._endings[command])

    async def _ask_each(self, fields: Collection[Field]) -> str:
        for field in fields:
            if command := await self._ask(replace(field, value=self._values[field.key])):
                return command
        while True:
            self._screen.show_ending(self._form.submit, self._commands[1:])
            entered = await self._keyboard.entry("", multiline=False)
            command = _CANCEL if entered is None else f"/{entered.text.strip().lstrip('/').lower()}"
            if command in (*self._commands, "/"):
                return SAVE if command == "/" else command

    async def _ask(self, field: Field) -> str:
        """Gives the command that ends the asking, if one was given."""
        # A choice is quicker to type than to rub out.
        prefilled = self._keyboard.prefills and not field.choices
        while True:
            self._screen.show_field(field, with_value=not prefilled)
            entered = await self._keyboard.entry("" if field.choices else field.value, field.entry is Entry.LINES)
            if entered is None:
                return _CANCEL
            if (typed := entered.text.strip()).lower() in self._commands and typed != field.value:
                return typed.lower()
            value = _chosen(field, typed) if field.choices else "" if typed == CLEAR else typed
            if value or (value is not None and not field.required):
                self._values[field.key] = value
                return SAVE if entered.last else ""
            field = replace(field, error="Choose one of these." if field.choices else "This one is needed.")


def _chosen(field: Field, typed: str) -> str | None:
    """By its label, or the start of only one."""
    if typed in ("", CLEAR):
        return field.value if not typed else field.choices[0].value if field.required else ""
    labels = {choice.label.lower(): choice.value for choice in field.choices}
    near = [value for label, value in labels.items() if label.startswith(typed.lower())]
    return labels.get(typed.lower(), near[0] if len(near) == 1 else None)
