"""Builds the messages that show a post or a card."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from whenbot.platforms.cards import Button, Card, Code, Link, Span, Strong
from whenbot.platforms.mentions import CODE
from whenbot.platforms.posts import Post
from whenbot.platforms.splitting import units
from whenbot_slack.api import Json
from whenbot_slack.markdown import markdown_parts
from whenbot_slack.markup import defuse, encode, escape, silenced, split, unescape
from whenbot_slack.names import Names
from whenbot_slack.richtext import Inline, Paragraph, Shape, Words, mentions_of, plain_text, rich_text

_SECTION = 3000
_TEXT = 4000  # Slack may split a message whose `text` is longer
_BLOCKS = 12000  # of the 13,200 or so characters that Slack takes in all of a message's blocks
_QUOTE = 8000  # leaves room for a card's lines
_QUOTED = ">>> "  # quotes all that follows, where a > on each line would show inside code blocks
_LONG_CODE = 1000  # few enough such blocks fit in a message to keep it under Slack's 50
_NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}


@dataclass(slots=True)
class Message:
    text: str  # all of it, escaped
    blocks: list[Json]
    footer: str = ""
    options: Json | None = None

    def formatted(self) -> Json:
        """With blocks, `text` shows only in notifications, but its mentions are still live."""
        return {"text": split(self.text, _TEXT)[0], "blocks": self.blocks, **(self.options or {})}

    def plain(self) -> Json:
        """For when Slack refuses the blocks. In `text` a bare @here stays words, as `link_names` is never set."""
        footer = f"\n\n— {escape(self.footer)}" if self.footer else ""
        return {"text": self.text + footer, "mrkdwn": False, **(self.options or {})}


def thread_of(message: Json) -> str:
    """The thread that a message is a reply in. Slack gives a thread's first message a `thread_ts` too."""
    thread: str = message.get("thread_ts", "")
    return "" if thread == message.get("ts") else thread


def text_parts(post: Post) -> int:
    return len(markdown_parts(post.text) if post.markdown else split(encode(post.text), _BLOCKS))


async def post_message(post: Post, part: int, names: Names) -> tuple[Message, bool]:
    """One part of a post's text, and whether more of its text follows."""
    if post.files and not post.text.strip():
        # Only a message of the bot's own can carry the metadata, so one goes before the files all the same.
        names_only = escape(", ".join(file.name for file in post.files))
        message, more = Message(names_only, [] if post.footer else sections(names_only)), False
    elif post.markdown:
        parts = markdown_parts(post.text)
        known = await names.in_mentions(mentions_of(parts[part]))
        message = Message(plain_text(parts[part], known), [rich_text(parts[part], known)], options=_NO_PREVIEWS)
        more = part + 1 < len(parts)
    else:
        texts = split(encode(post.text), _BLOCKS)
        text = (
            await _defused(texts[part], () if post.above else post.pings, names) if "<" in texts[part] else texts[part]
        )
        # To preview an address in code that awaits approval, Slack would fetch it.
        message = Message(text, _exact(text), options=_NO_PREVIEWS if post.buttons and "```" in text else None)
        more = part + 1 < len(texts)
    if post.above.strip() and not part:
        above = await _defused(encode(post.above), post.pings, names)
        message.text = f"{above}\n{message.text}"
        message.blocks.insert(0, _section(split(above, _SECTION)[0]) | {"block_id": "above"})
    if not more:
        if post.footer:
            message.footer = post.footer
            footer = {"type": "plain_text", "text": post.footer, "emoji": False}
            message.blocks.append({"type": "context", "elements": [footer]})
        if post.buttons:
            message.blocks.append(actions(post.buttons))
    return message, more


async def card_messages(card: Card, names: Names) -> list[Message]:
    """The card, and after it whatever of `typed` did not fit on it."""
    title = [Paragraph(Shape.TEXT, (Words(card.title, ("bold",)),))] if card.title else []
    lines = _lines(card)
    known = await names.in_mentions(mentions_of(lines))
    quote = ""
    if card.quote.strip():
        quote, *rest = split(await _defused(encode(card.quote), (), names), _QUOTE)
        quote += "…" if rest else ""

    text = "\n".join(filter(None, [plain_text(title, known), quote, plain_text(lines, known)]))
    overflow = []
    if card.typed and units(text + card.typed) <= _BLOCKS:
        lines.append(Paragraph(Shape.CODE, (Words(card.typed),)))
        text = f"{text}\n{escape(card.typed)}".lstrip("\n")
    elif card.typed:
        size = _BLOCKS if units(card.typed) == len(card.typed) else _BLOCKS // 2
        overflow = [_typed(card.typed[start : start + size]) for start in range(0, len(card.typed), size)]

    if quote:
        sections = [_section(_QUOTED + piece) for piece in split(quote, _SECTION - len(_QUOTED))]
        blocks = [rich_text(title, known), *sections, rich_text(lines, known)]
    else:
        blocks = [rich_text(title + lines, known)]
    if card.buttons:
        blocks.append(actions(card.buttons))
    blocks = [block for block in blocks if block.get("elements") != []]
    return [Message(text, blocks, options=_NO_PREVIEWS), *overflow] if blocks else overflow


async def card_blocks(card: Card, names: Names) -> list[Json]:
    """All of a card, for a view."""
    return [block for message in await card_messages(card, names) for block in message.blocks]


async def _defused(mrkdwn: str, pings: Sequence[str], names: Names) -> str:
    return defuse(mrkdwn, pings, await names.in_mentions(silenced(mrkdwn, pings)) if "<@" in mrkdwn else {})


def _lines(card: Card) -> list[Paragraph]:
    paragraphs, spaced = [], False
    for line in card.lines:
        # Slack refuses an element with no text.
        inlines = tuple(inline for inline in map(_inline, line) if not isinstance(inline, Words) or inline.text)
        if inlines:
            paragraphs.append(Paragraph(Shape.TEXT, inlines, spaced=spaced))
        spaced = not inlines
    return paragraphs


def _inline(span: Span) -> Inline:
    match span:
        case str():
            return Words(span)
        case Strong(text):
            return Words(text, ("bold",))
        case Code(text):
            return Words(text, ("code",))
        case Link(text, url):
            return Words(text, url=url)
    return span


def _typed(text: str) -> Message:
    return Message(escape(text), [rich_text([Paragraph(Shape.CODE, (Words(text),))], {})], options=_NO_PREVIEWS)


def _exact(mrkdwn: str) -> list[Json]:
    """A long code block goes as rich text, which has no limit of its own, so that no section's end breaks a line."""
    if len(pieces := split(mrkdwn, _SECTION)) == 1:
        return [_section(pieces[0])]
    blocks, done = [], 0
    for match in re.finditer(CODE, mrkdwn):
        if match[0].startswith("```") and len(match[0]) >= _LONG_CODE and match[0][3:-3].strip():
            code = Paragraph(Shape.CODE, (Words(unescape(match[0][3:-3].strip("\n"))),))
            blocks += [*sections(mrkdwn[done : match.start()]), rich_text([code], {})]
            done = match.end()
    return blocks + sections(mrkdwn[done:])


def sections(mrkdwn: str) -> list[Json]:
    return [_section(piece) for piece in split(mrkdwn, _SECTION) if piece.strip()]


def _section(mrkdwn: str) -> Json:
    # Without `verbatim`, Slack turns a bare @here into a real one. Without `expand`, it folds all but a few lines away.
    return {"type": "section", "text": {"type": "mrkdwn", "text": mrkdwn, "verbatim": True}, "expand": True}


def actions(buttons: Sequence[Button]) -> Json:
    # An action_id must be unique in its block, which an action need not be.
    elements = [
        {
            "type": "button",
            "text": {"type": "plain_text", "text": button.label},
            "action_id": f"button{index}",
            "value": button.action,
            **({"style": "danger"} if button.danger else {}),
        }
        for index, button in enumerate(buttons)
    ]
    return {"type": "actions", "elements": elements}
