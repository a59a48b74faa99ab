"""What Slack does to text: how it encodes what is typed, what a message shows, and whom it notifies.

Written apart from the adapter's own code, so that a mistake there is not repeated here.
"""

import re
from collections import Counter

_TYPED = re.compile(
    r"(?P<code>```.*?```|`[^`\n]+`)"
    r"|<(?P<sign>@&|@|#)(?P<id>[A-Z0-9]+)(?:\|[^<>]*)?>"
    r"|(?<![\w/@])@(?P<everybody>here|channel|everyone)(?![\w-])"
    r"|<(?P<labelled>https?://[^\s<>|]+\|[^<>]+)>"
    r"|(?P<url>https?://[^\s<>|]*[\w/=])"
    r"|(?<![\w.+-])(?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)"
    r"|(?<![\w.@/-])(?P<domain>(?:[a-z0-9-]+\.)+(?:com|org|py|md))\b"
    r"|[&<>]",
    re.DOTALL,
)
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_BARE = re.compile(r"(?<!\w)@(\w+)")
_BROADCASTS = {"here": "here", "channel": "everyone", "everyone": "everyone"}


def _escape(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _unescape(text):
    return re.sub("&(amp|lt|gt);", lambda match: {"amp": "&", "lt": "<", "gt": ">"}[match[1]], text)


def as_sent(typed, workspace, command=False):
    """Neutral text as Slack passes it on. A command's mentions have labels, though a private channel's is empty."""

    def encode(match):
        if match["sign"] == "@&":
            return f"<!subteam^{match['id']}|@{workspace.name_of(match['id'])}>"
        if match["sign"] == "#":
            channel = workspace.conversations.get(match["id"])
            return f"<#{match['id']}|{channel.name if command and channel and channel.kind == 'channels' else ''}>"
        if match["sign"]:
            return f"<@{match['id']}|{workspace.name_of(match['id'])}>" if command else f"<@{match['id']}>"
        if match["everybody"]:
            return f"<!{match['everybody']}>"
        if link := match["labelled"] or match["url"]:
            return f"<{_escape(link)}>"
        if match["email"] or match["domain"]:
            return f"<{'mailto:' if match['email'] else 'http://'}{match[0]}|{match[0]}>"
        return _escape(match[0])

    return _TYPED.sub(encode, typed)


def neutral(mrkdwn):
    def decode(match):
        target, label = match.groups("")
        if target.startswith("!subteam^"):
            return f"<@&amp;{target[9:]}>"
        if target[0] in "@#!":
            return f"@{target[1:]}" if target[0] == "!" else f"<{target}>"
        return (label or target) if not label or target in (f"http://{label}", f"mailto:{label}") else match[0]

    return _unescape(_TOKEN.sub(decode, mrkdwn))


def shown(payload):
    """All that can be read, with live mentions and links in neutral form."""
    if not payload.get("blocks"):
        return neutral(payload["text"])
    return "\n".join(_block(block) for block in payload["blocks"] if block["type"] != "actions")


def body(payload):
    """A post's own text. Sections follow on from each other, and a plain post has its footer after a dash."""
    if not payload.get("blocks"):
        return neutral(payload["text"].rpartition("\n\n— ")[0] or payload["text"])
    blocks = [block for block in payload["blocks"] if block["type"] in ("section", "rich_text")]
    return "".join(_block(block) + "\n" * (block.get("block_id") == "above") for block in blocks)


def buttons(payload):
    """A label's later uses are numbered."""
    blocks = [block for block in payload.get("blocks") or [] if block["type"] == "actions"]
    found, uses = {}, Counter()
    for element in (element for block in blocks for element in block["elements"]):
        uses[label := element["text"]["text"]] += 1
        found[label if uses[label] == 1 else f"{label} {uses[label]}"] = element
    return found


def pinged(payload, workspace):
    """Taken strictly: a token counts even in code, and in `text` even where blocks hide it."""
    targets = [match[1] for match in _TOKEN.finditer(payload.get("text", ""))]
    bare = _BARE.findall(payload.get("text", "")) if payload.get("link_names") or payload.get("parse") == "full" else []
    for node in nodes(payload.get("blocks")):
        if node.get("type") in ("mrkdwn", "markdown"):
            targets += [match[1] for match in _TOKEN.finditer(node["text"])]
            bare += [] if node.get("verbatim") else _BARE.findall(node["text"])
        elif node.get("type") in ("user", "usergroup"):
            targets.append(f"@{node.get('user_id') or node['usergroup_id']}")
        elif node.get("type") == "broadcast":
            targets.append(f"!{node['range']}")
    names = {_BROADCASTS.get(name, name) for name in bare if name in _BROADCASTS or name in workspace.ids}
    for target in targets:
        if target.startswith(("@", "!subteam^")):
            names.add(workspace.name_of(target.removeprefix("@").removeprefix("!subteam^")))
        elif target[0] == "!" and target[1:] in _BROADCASTS:
            names.add(_BROADCASTS[target[1:]])
    return names


def nodes(tree):
    """Every object in a payload."""
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from nodes(child)


def _block(node):
    match node["type"]:
        case "section":
            return _block(node["text"])
        case "mrkdwn":
            return neutral(node["text"].removeprefix(">>> "))
        case "rich_text_list":
            return "\n".join(f"{'    ' * node.get('indent', 0)}• {_block(item)}" for item in node["elements"])
        case "rich_text" | "context":
            return "\n".join(map(_block, node["elements"]))
        case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
            return "".join(map(_block, node["elements"]))
        case "link":
            return (
                neutral(f"<{_escape(node['url'])}|{_escape(node['text'])}>")
                if node["text"] != node["url"]
                else node["url"]
            )
        case "channel":
            return f"<#{node['channel_id']}>"
        case "user":
            return f"<@{node['user_id']}>"
        case "emoji":
            return f":{node['name']}:"
        case "date":
            return node["fallback"]
    return node.get("text", "")
