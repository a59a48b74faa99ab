"""What Slack refuses in a message."""

import re

from tests.stages.slack.text import nodes
from tests.stages.slack.workspace import Refused

# Each type's required keys, then its optional ones.
_KEYS = {
    "section": ("text", "block_id expand"),
    "context": ("elements", "block_id"),
    "actions": ("elements", "block_id"),
    "divider": ("", "block_id"),
    "rich_text": ("elements", "block_id"),
    "rich_text_section": ("elements", ""),
    "rich_text_quote": ("elements", "border"),
    "rich_text_preformatted": ("elements", "border"),
    "rich_text_list": ("elements style", "indent border"),
    "mrkdwn": ("text", "verbatim"),
    "plain_text": ("text", "emoji"),
    "button": ("text", "action_id value style url"),
    "text": ("text", "style"),
    "link": ("url", "text style"),
    "emoji": ("name", ""),
    "date": ("timestamp format", "fallback"),
    "channel": ("channel_id", ""),
    "user": ("user_id", ""),
    "usergroup": ("usergroup_id", ""),
    "broadcast": ("range", ""),
}
_BLOCKS = {"section", "context", "actions", "divider", "rich_text"}
_MOST_ELEMENTS = {"context": 10, "actions": 25}


def check_message(payload):
    blocks = payload.get("blocks")
    if not blocks and not payload.get("text", "").strip():
        raise Refused("no_text")
    # Slack would cut the one and might split the other, which a test should notice as much as a refusal.
    if _length(payload.get("text", "")) > (4000 if blocks else 40000):
        raise Refused("msg_too_long")
    if not blocks:
        return
    typed = [node for node in nodes(blocks) if "type" in node]
    if len(blocks) > 50 or not all(block.get("type") in _BLOCKS for block in blocks) or not all(map(_valid, typed)):
        raise Refused("invalid_blocks")
    if sum(_length(node["text"]) for node in typed if isinstance(node.get("text"), str)) > 13200:
        raise Refused("msg_blocks_too_long")


def check_update(message, payload):
    check_message(payload)
    if _length(payload.get("text", "")) > 4000:
        raise Refused("msg_too_long")
    before, after = ({block["type"] for block in one.get("blocks", ())} for one in (message, payload))
    if after and "rich_text" in before - after:
        raise Refused("block_mismatch")


def kept_metadata(metadata):
    """Slack posts the message all the same where it drops the metadata."""
    if metadata is None:
        return None
    if not isinstance(metadata, dict) or not isinstance(metadata.get("event_payload"), dict):
        raise Refused("invalid_metadata_format")
    return metadata if re.fullmatch(r"[\w-]+", metadata.get("event_type", "")) else None


def _valid(node):
    kind = node["type"]
    if kind not in _KEYS:
        return False
    required, optional = (set(keys.split()) for keys in _KEYS[kind])
    if not required <= node.keys() <= required | optional | {"type"} or any(node[key] in ("", []) for key in required):
        return False
    if kind in _MOST_ELEMENTS:
        ids = [element["action_id"] for element in node["elements"] if "action_id" in element]
        return len(node["elements"]) <= _MOST_ELEMENTS[kind] and len(ids) == len(set(ids))
    if kind == "button":
        label = node["text"]
        return label["type"] == "plain_text" and len(label["text"]) <= 75 and len(node.get("value", "")) <= 2000
    if kind in ("mrkdwn", "plain_text"):
        return _length(node["text"]) <= 3000
    if kind == "rich_text_preformatted":
        return all(element["type"] in ("text", "link") for element in node["elements"])
    return node.get("indent", 0) <= 8


def _length(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
