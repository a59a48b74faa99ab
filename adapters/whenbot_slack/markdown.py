"""Reads a model's Markdown into paragraphs of rich text, cut into parts that each fit a message."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from markdown_it.tree import SyntaxTreeNode

from whenbot.platforms import markdown
from whenbot.platforms.mentions import Mention, pieces
from whenbot.platforms.splitting import split_text, units
from whenbot_slack.markup import links
from whenbot_slack.richtext import Emoji, Inline, Paragraph, Shape, Words

_PART = 3800  # Slack advises 4,000 characters a message, and the footer needs some
_MENTION = 30  # counted for each mention, so that the cuts do not move when a name changes
_DEEPEST = 6  # Slack refuses a list that is indented much further
_WIDEST_COLUMN, _WIDEST_LINE = 40, 120  # a wider code block wraps, and its columns are lost
_LONGEST_URL = 2000
_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_EMOJI = re.compile(f"({markdown.EMOJI})")


@lru_cache(maxsize=32)  # each part is asked for by a call of its own
def markdown_parts(text: str) -> tuple[tuple[Paragraph, ...], ...]:
    tree = markdown.parse(text)
    paragraphs = [found for found in _paragraphs(tree, 0) if found.inlines] if tree else []
    parts: list[list[Paragraph]] = [[]]
    room = _PART
    for paragraph in paragraphs or [Paragraph(Shape.TEXT, (Words(text.strip() or "…"),))]:
        for piece in _cut(paragraph):
            size = sum(map(_size, piece.inlines)) + 2
            if size > room and parts[-1]:
                parts.append([])
                room = _PART
            parts[-1].append(piece)
            room -= size
    return tuple(map(tuple, parts))


def _paragraphs(parent: SyntaxTreeNode, depth: int) -> Iterator[Paragraph]:
    for node in parent.children:
        match node.type:
            case "paragraph" | "heading":
                styles = ("bold",) if node.type == "heading" else ()
                yield Paragraph(Shape.TEXT, tuple(_inlines(node, styles, "")), spaced=not node.hidden)
            case "bullet_list" | "ordered_list":
                yield from _items(node, depth)
            case "blockquote":
                yield from map(_quoted, _paragraphs(node, depth))
            case "fence" | "code_block" if node.content.strip():
                yield Paragraph(Shape.CODE, (Words(node.content.rstrip("\n")),))
            case "table":
                yield from _table(node)
            case "hr":
                yield Paragraph(Shape.TEXT, (Words("———"),), spaced=True)


def _items(node: SyntaxTreeNode, depth: int) -> Iterator[Paragraph]:
    start = int(node.attrs.get("start", 1))
    for number, item in enumerate(node.children, start):
        inner = list(_paragraphs(item, depth + 1))
        first = inner.pop(0).inlines if inner and inner[0].shape is Shape.TEXT else ()
        if node.type == "bullet_list":
            yield Paragraph(Shape.BULLET, first, min(depth, _DEEPEST))
        else:
            # Slack's own numbering would start again after each nested list and in each part.
            label = Words(f"{'    ' * min(depth, _DEEPEST)}{number}. ")
            yield Paragraph(Shape.TEXT, (label, *first), spaced=number == start and not depth)
        yield from inner


def _quoted(paragraph: Paragraph) -> Paragraph:
    """A quote can hold neither a list nor a code block."""
    if paragraph.shape is Shape.CODE:
        return paragraph
    bullet = (Words("    " * paragraph.indent + "• "),) if paragraph.shape is Shape.BULLET else ()
    return Paragraph(Shape.QUOTE, bullet + paragraph.inlines, spaced=paragraph.spaced)


def _table(node: SyntaxTreeNode) -> Iterator[Paragraph]:
    """A code block, or else a bullet for each row."""
    if grid := markdown.grid(node, _WIDEST_COLUMN, _WIDEST_LINE):
        yield Paragraph(Shape.CODE, (Words(grid),))
        return
    headings, *rows = markdown.rows(node)
    for row in rows:
        inlines: list[Inline] = []
        for heading, cell in zip(map(markdown.words, headings), row, strict=True):
            if content := list(_inlines(cell, (), "")):
                inlines += [Words(" · "), *([Words(f"{heading}: ", ("bold",))] if heading else []), *content]
        yield Paragraph(Shape.BULLET, tuple(inlines[1:]))


def _inlines(parent: SyntaxTreeNode, styles: tuple[str, ...], url: str) -> Iterator[Inline]:
    for node in parent.children:
        if node.type in ("softbreak", "hardbreak"):
            yield Words("\n")
        elif node.type == "code_inline":
            yield Words(node.content, (*styles, "code"), url)
        elif node.type in ("link", "image"):
            target = str(node.attrs.get("href") or node.attrs.get("src") or "")
            opens = target.startswith(("https://", "http://", "mailto:")) and len(target) <= _LONGEST_URL
            inner = list(_inlines(node, styles, target if opens else url))
            yield from inner or ([Words(target, styles, target if opens else "")] if target else [])
        elif node.type in _STYLES:
            yield from _inlines(node, (*styles, _STYLES[node.type]), url)
        elif node.children:
            yield from _inlines(node, styles, url)
        elif node.content:
            yield from [Words(node.content, styles, url)] if url else _prose(node.content, styles)


def _prose(text: str, styles: tuple[str, ...]) -> Iterator[Inline]:
    for shown, url in links(text):
        if url:
            yield Words(shown, styles, url if len(url) <= _LONGEST_URL else "")
            continue
        for piece in pieces(shown):
            if isinstance(piece, Mention):
                yield piece
                continue
            for index, words in enumerate(_EMOJI.split(piece)):
                if index % 2:
                    yield from map(Emoji, words.strip(":").split("::"))
                elif words:
                    yield Words(words, styles)


def _cut(paragraph: Paragraph) -> Iterator[Paragraph]:
    taken: list[Inline] = []
    room = _PART
    for whole in paragraph.inlines:
        # Short of a whole part, so that a list's number or a few bold words stay with the start of a long text.
        texts = split_text(whole.text, _PART - 200 - len(whole.url)) if isinstance(whole, Words) else [""]
        for index, text in enumerate(texts):
            inline = replace(whole, text=text) if isinstance(whole, Words) else whole
            if taken and (index or _size(inline) > room):
                yield replace(paragraph, inlines=tuple(taken))
                taken, room = [], _PART
            taken.append(inline)
            room -= _size(inline)
    yield replace(paragraph, inlines=tuple(taken))


def _size(inline: Inline) -> int:
    if isinstance(inline, Words):
        return units(inline.text) + len(inline.url)
    return len(inline.name) + 2 if isinstance(inline, Emoji) else _MENTION
