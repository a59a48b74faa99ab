"""All that a message says, from wherever Slack keeps it."""

from collections.abc import Iterator
from typing import Any

from whenbot_slack.api import Json
from whenbot_slack.markup import escape

_TEXT_FIELDS = ("pretext", "title", "text", "value", "fields", "elements", "blocks")


def mrkdwn_of(message: Json) -> str:
    """A person's blocks only repeat their text, but for tables. An integration's often hold all that it has to say."""
    blocks = [block for block in message.get("blocks") or () if message.get("bot_id") or block.get("type") == "table"]
    texts = [message.get("text", ""), *texts_in(blocks)]
    for attachment in message.get("attachments", []):
        texts += list(texts_in(attachment)) or [attachment.get("fallback", "")]
    texts += [
        f"[file: {escape(file.get('title') or file.get('name') or 'hidden')}]" for file in message.get("files", [])
    ]
    return "\n".join(dict.fromkeys(filter(None, texts)))


def texts_in(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node:
            yield from texts_in(child)
    elif isinstance(node, dict):
        if node.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"):
            yield "".join(map(_rich_inline, node.get("elements", [])))
        elif node.get("type") == "table":
            yield "\n".join(" | ".join(map(_cell, row)) for row in node.get("rows", ()))
        elif node.get("type") != "actions":
            for name in _TEXT_FIELDS:
                yield from texts_in(node.get(name))


def _cell(cell: Json | None) -> str:
    if cell and cell.get("type") in ("raw_text", "raw_number"):
        return escape(str(cell.get("text") or cell.get("value", "")))
    return " ".join(texts_in(cell))


def _rich_inline(element: Json) -> str:
    match element.get("type"):
        case "user":
            return f"<@{element['user_id']}>"
        case "channel":
            return f"<#{element['channel_id']}>"
        case "emoji":
            return f":{element['name']}:"
        case "link":
            return f"<{escape(element['url'])}|{escape(element.get('text', ''))}>"
    return escape(element.get("text") or element.get("fallback") or "")
