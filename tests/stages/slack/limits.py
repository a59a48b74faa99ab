"""What Slack refuses in a message or a view."""

import json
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
    "input": ("label element block_id", "hint optional"),
    "plain_text_input": ("action_id", "initial_value multiline max_length placeholder"),
    "static_select": ("action_id options", "initial_option placeholder"),
    "multi_conversations_select": ("action_id", "initial_conversations max_selected_items filter placeholder"),
    "multi_users_select": ("action_id", "initial_users max_selected_items placeholder"),
    "modal": ("title blocks", "submit close callback_id private_metadata external_id"),
    "home": ("blocks", "callback_id private_metadata external_id"),
}
_BLOCKS = {"section", "context", "actions", "divider", "rich_text"}
_MOST_ELEMENTS = {"context": 10, "actions": 25}
# Slack allows inputs elsewhere too, but only a modal can submit them. Its markdown block is for messages alone.
_SURFACES = {"message": (_BLOCKS, 50), "home": (_BLOCKS, 100), "modal": (_BLOCKS | {"input"}, 100)}
_PLAIN = {"title": 24, "submit": 24, "close": 24, "label": 2000, "hint": 2000, "placeholder": 150}
_STRINGS = {"block_id": 255, "action_id": 255, "callback_id": 255, "external_id": 255, "private_metadata": 3000}
_PICKERS = {
    "multi_conversations_select": ("initial_conversations", "CGD"),
    "multi_users_select": ("initial_users", "UW"),
}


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
    if not _suit(blocks, "message") or not all(map(_valid, typed)):
        raise Refused("invalid_blocks")
    if sum(_length(node["text"]) for node in typed if isinstance(node.get("text"), str)) > 13200:
        raise Refused("msg_blocks_too_long")


def check_view(view, surface):
    if not isinstance(view, dict) or view.get("type") != surface:
        raise Refused("invalid_arguments")
    if not all(_valid(node) for node in nodes(view) if "type" in node) or not _suit(view["blocks"], surface):
        raise Refused("invalid_arguments")
    if "submit" not in view and any(block["type"] == "input" for block in view["blocks"]):
        raise Refused("invalid_arguments")
    if len(json.dumps(view, ensure_ascii=False, separators=(",", ":")).encode()) > 250_000:
        raise Refused("view_too_large")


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


def _suit(blocks, surface):
    kinds, most = _SURFACES[surface]
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    return len(blocks) <= most and len(ids) == len(set(ids)) and all(block.get("type") in kinds for block in blocks)


def _valid(node):
    kind = node["type"]
    if kind not in _KEYS:
        return False
    required, optional = (set(keys.split()) for keys in _KEYS[kind])
    if not required <= node.keys() <= required | optional | {"type"} or any(node[key] in ("", []) for key in required):
        return False
    if any(not _is_plain(node[key], most) for key, most in _PLAIN.items() if key in node):
        return False
    if any(len(node.get(key, "")) > most for key, most in _STRINGS.items()):
        return False
    if kind == "input":
        return _valid_entry(node["element"])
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


def _valid_entry(element):
    if element["type"] == "static_select":
        options = element.get("options", [])
        values = {option["value"] for option in options}
        return (
            0 < len(options) == len(values) <= 100
            and all(_is_plain(option["text"], 75) and 0 < len(option["value"]) <= 75 for option in options)
            and element.get("initial_option", options[0]) in options
        )
    if element["type"] in _PICKERS:
        key, letters = _PICKERS[element["type"]]
        ids = element.get(key, [])
        fit = len(set(ids)) == len(ids) <= element.get("max_selected_items", 100)
        return fit and all(re.fullmatch(f"[{letters}][A-Z0-9]+", id) for id in ids)
    most = element.get("max_length", 3000)
    return element["type"] == "plain_text_input" and 0 < len(element.get("initial_value", "-")) <= most <= 3000


def _is_plain(text, most):
    return text.get("type") == "plain_text" and _length(text.get("text", "")) <= most


def _length(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
