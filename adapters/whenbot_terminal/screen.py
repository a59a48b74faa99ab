"""Draws cards and posts, and numbers their buttons."""

from collections.abc import Iterable
from datetime import datetime

from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.text import Text

from whenbot.platforms.cards import Button, Card, Code, Span, Strong, plain_text, printable
from whenbot.platforms.posts import Post

_STYLES = {Strong: "bold", Code: "cyan"}


class Screen:
    def __init__(self, console: Console) -> None:
        self._console = console
        # The numbers run on from card to card, so a post that arrives cannot change what a typed number means.
        self.actions: list[str] = []

    def show_card(self, card: Card) -> None:
        rows = [_text(card.title, "bold")] if card.title else []
        rows += [Text.assemble(("│ ", "dim"), _text(line)) for line in card.quote.splitlines()]
        rows += [Text.assemble(*map(_span, line)) for line in card.lines]
        self._show([*rows, *self._buttons(card.buttons)])

    def show_post(self, where: str, post: Post, at: datetime) -> None:
        self._show_under((f"▶ {where}", "bold green"), post, at)

    def show_update(self, where: str, post: Post, at: datetime) -> None:
        """What has been printed may have scrolled away, so it is left as it is."""
        self._show_under((f"↻ {where}", "green"), post, at)

    def _show_under(self, place: tuple[str, str], post: Post, at: datetime) -> None:
        heading = Text.assemble(place, (f" {at:%H:%M:%S}", "dim"))
        body = Markdown(printable(post.text), hyperlinks=False) if post.markdown else _text(post.text)
        footer = [_text(post.footer, "dim")] if post.footer else []
        self._show([heading, body, *footer, *self._buttons(post.buttons)])

    def _buttons(self, buttons: tuple[Button, ...]) -> list[Text]:
        first = len(self.actions) + 1
        self.actions += [button.action for button in buttons]
        labels = [Text.assemble((f"[{n}]", "bold yellow"), " ", _text(b.label)) for n, b in enumerate(buttons, first)]
        return [Text("  ").join(labels)] if labels else []

    def _show(self, rows: Iterable[RenderableType]) -> None:
        with self._console:  # one write, so that the prompt is redrawn once
            for row in rows:
                self._console.print(row, soft_wrap=isinstance(row, Text))
            self._console.print()


def _span(span: Span) -> Text:
    return _text(plain_text(span), _STYLES.get(type(span), ""))


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
