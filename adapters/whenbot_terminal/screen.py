"""Draws cards, posts and forms, and numbers their buttons."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.text import Text

from whenbot.platforms.cards import Button, Card, Code, Span, Strong, plain_text, printable
from whenbot.platforms.forms import Entry, Field, Form
from whenbot.platforms.posts import Post

_STYLES = {Strong: "bold", Code: "cyan"}
_EXAMPLES = {Entry.CHANNELS: "#eng #support", Entry.PEOPLE: "me"}


class Screen:
    def __init__(self, console: Console) -> None:
        self._console = console
        # The numbers run on from card to card, so a post that arrives cannot change what a typed number means.
        self.actions: list[str] = []

    def show_card(self, card: Card) -> None:
        rows = [_text(card.title, "bold")] if card.title else []
        rows += _quoted(card.quote)
        rows += [Text.assemble(*map(_span, line)) for line in card.lines]
        # A refusal has no title, and what it hands back is already on the screen.
        rows += [_text(card.typed)] if card.typed and card.title else []
        self._show([*rows, *self._buttons(card.buttons)])

    def show_post(self, where: str, post: Post, at: datetime, saved: Sequence[Path]) -> None:
        self._show_under((f"▶ {where}", "bold green"), post, at, saved)

    def show_update(self, where: str, post: Post, at: datetime) -> None:
        """What has been printed may have scrolled away, so it is left as it is."""
        self._show_under((f"↻ {where}", "green"), post, at)

    def show_removal(self, where: str, posted_at: datetime) -> None:
        self._show([Text.assemble((f"✕ {where}", "red"), (f" The post of {posted_at:%H:%M:%S} is removed.", "dim"))])

    def show_form(self, form: Form, advice: str) -> None:
        if advice:
            self._show([_text(form.title, "bold"), _text(advice, "dim")])

    def show_field(self, field: Field, with_value: bool) -> None:
        example = "" if field.value else field.example or _EXAMPLES.get(field.entry, "")
        notes = " ".join(filter(None, (field.hint, example and f"Like: {example}")))
        rows = [Text.assemble(_text(field.label, "bold"), _text(notes and f"  {notes}", "dim"))]
        rows += [_text(field.error, "red")] if field.error else []
        if field.choices:
            labels = (f"({one.label})" if one.value == field.value else one.label for one in field.choices)
            rows.append(_text(" · ".join(labels), "cyan"))
        elif with_value:
            rows += _quoted(field.value)
        self._show(rows, gap=False)

    def show_ending(self, submit: str, commands: Sequence[str]) -> None:
        self._show([Text.assemble((f"Enter: {submit}", "bold yellow"), f"  or {', '.join(commands)}")], gap=False)

    def _show_under(self, place: tuple[str, str], post: Post, at: datetime, saved: Sequence[Path] = ()) -> None:
        heading = Text.assemble(place, (f" {at:%H:%M:%S}", "dim"))
        body = Markdown(printable(post.text), hyperlinks=False) if post.markdown else _text(post.text)
        footer = [_text(post.footer, "dim")] if post.footer else []
        above = [_text(post.above)] if post.above else []
        files = [_text(f"File: {path}", "cyan") for path in saved]
        self._show([heading, *above, *([body] if post.text else []), *files, *footer, *self._buttons(post.buttons)])

    def _buttons(self, buttons: tuple[Button, ...]) -> list[Text]:
        first = len(self.actions) + 1
        self.actions += [button.action for button in buttons]
        labels = [Text.assemble((f"[{n}]", "bold yellow"), " ", _text(b.label)) for n, b in enumerate(buttons, first)]
        return [Text("  ").join(labels)] if labels else []

    def _show(self, rows: Iterable[RenderableType], gap: bool = True) -> None:
        with self._console:  # one write, so that the prompt is redrawn once
            for row in rows:
                self._console.print(row, soft_wrap=isinstance(row, Text))
            if gap:
                self._console.print()


def _quoted(text: str) -> list[Text]:
    return [Text.assemble(("│ ", "dim"), _text(line)) for line in text.splitlines()]


def _span(span: Span) -> Text:
    return _text(plain_text(span), _STYLES.get(type(span), ""))


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
