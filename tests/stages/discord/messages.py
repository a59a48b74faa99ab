"""What Discord accepts as a message, whom it notifies, and what a person sees of it."""

import re

from tests.stages.discord.world import DM, May, Refusal

SUPPRESS_EMBEDS, EPHEMERAL, LOADING = 1 << 2, 1 << 6, 1 << 7
_LISTS = ("users", "roles")
_CODE = r"(?s:```.*?```)|``.+?``|`[^`\n]+`"


def check(body):
    embeds, rows = body.get("embeds") or [], body.get("components") or []
    buttons = [button for row in rows for button in row["components"]]
    allowed = body.get("allowed_mentions") or {}
    sizes = [
        ("content", length(body.get("content")), 2000),
        ("nonce", len(str(body.get("nonce", ""))), 25),
        ("embeds", len(embeds), 10),
        ("embeds' text", sum(length(text) for embed in embeds for text in _in_embed(embed)), 6000),
        *(("title", length(embed.get("title")), 256) for embed in embeds),
        *(("description", length(embed.get("description")), 4096) for embed in embeds),
        *(("footer", length(embed.get("footer", {}).get("text")), 2048) for embed in embeds),
        ("empty embeds", sum(not "".join(_in_embed(embed)).strip() for embed in embeds), 0),
        ("attachments", len(body.get("attachments") or ()), 10),
        ("rows", len(rows), 5),
        *(("row", len(row["components"]), 5) for row in rows),
        *(("label", len(button["label"]), 80) for button in buttons),
        *(("custom_id", len(button["custom_id"]), 100) for button in buttons),
        ("repeated custom_id", len(buttons) - len({button["custom_id"] for button in buttons}), 0),
        *((kind, len(allowed.get(kind, ())), 0 if kind in allowed.get("parse", ()) else 100) for kind in _LISTS),
    ]
    for name, size, limit in sizes:
        if size > limit:
            raise Refusal(400, 50035, f"Invalid Form Body: {name} is {size}, over {limit}")
    if not ((body.get("content") or "").strip() or embeds or body.get("attachments") or rows):
        raise Refusal(400, 50006, "Cannot send an empty message")


def is_post(body):
    """The outbox's nonces hold a key of 21 digits and a part. Any other fits in 64 bits, which is 20."""
    return len(str(body.get("nonce", ""))) > 21


def pinged(world, channel, body):
    allowed = body.get("allowed_mentions") or {"parse": ["everyone", *_LISTS], "replied_user": True}
    content = re.sub(rf"{_CODE}|\\.", " ", body.get("content") or "")
    broadcasts = May.MENTION_EVERYONE in world.may(world.bot, channel)

    def permitted(kind, id):
        return kind in allowed.get("parse", ()) or id in map(str, allowed.get(kind, ()))

    people = [id for id in re.findall(r"<@!?(\d+)>", content) if id in world.users and permitted("users", id)]
    names = {world.users[id]["username"] for id in people}
    for id in re.findall(r"<@&(\d+)>", content):
        role = world.roles.get(id)
        if role and channel["type"] != DM and permitted("roles", id) and (broadcasts or role["mentionable"]):
            names.add(role["name"])
    if broadcasts and "everyone" in allowed.get("parse", ()):
        names.update(re.findall(r"@(here|everyone)", content))
    replied_to = world.messages.get(str(body.get("message_reference", {}).get("message_id")))
    if replied_to and allowed.get("replied_user"):
        names.add(replied_to["author"]["username"])
    return names


def read(message, from_outbox, contents):
    """All the text that a person can read, and a post's own text. A file counts if it holds the message's overflow."""
    content, hidden = message["content"], message["flags"] & SUPPRESS_EMBEDS
    body, small_print = content, ""
    if not any("footer" in embed for embed in message["embeds"]) and "\n-# " in f"\n{content}":
        body, _, small_print = f"\n{content}".rpartition("\n-# ")
        body = body[1:]
    # In an exact text a backslash is its author's own. A full-width at sign reads like any other.
    body = _unescape(body) if hidden else re.sub("＠(?=here|everyone)", "@", body)
    embedded = [] if hidden else [text for embed in message["embeds"] for text in _in_embed(embed, _displayed)]
    files = [contents[each["id"]].decode() for each in message["attachments"] if "description" in each]
    return "\n".join(filter(None, [body, _unescape(small_print), *embedded, *files])), body if from_outbox else ""


def _in_embed(embed, shown=str):
    # A footer takes no markup.
    return shown(embed.get("title", "")), shown(embed.get("description", "")), embed.get("footer", {}).get("text", "")


def _displayed(text):
    return _unescape(re.sub(r"(?m)^> ", "", text))


def _unescape(text):
    return re.sub(rf"\\([^0-9A-Za-z\s])|{_CODE}", lambda match: match[1] or match[0], text)


def length(text):
    return len((text or "").encode("utf-16-le", "surrogatepass")) // 2
