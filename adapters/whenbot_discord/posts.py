"""Cuts a post into messages, each with its mark, and says whom each may ping."""

import hashlib
import re
from dataclasses import dataclass, replace

import discord

from whenbot.platforms.cards import Button
from whenbot.platforms.mentions import CODE, Mentioned, mentions_in
from whenbot.platforms.posts import FOOTER_LIMIT, Fault, File, PlatformError, Post
from whenbot.platforms.splitting import split_text, units
from whenbot_discord import markdown, markup
from whenbot_discord.cards import DESCRIPTION_LIMIT
from whenbot_discord.directory import snowflake

CONTENT_LIMIT = 2000
ATTACHMENT = "details.txt"
_MARK_LENGTH = 8
# A footer's character is two units at most, whether it is escaped or an emoji.
_PART_LIMIT = CONTENT_LIMIT - len("\n-#  · ") - 2 * FOOTER_LIMIT - _MARK_LENGTH
_PINGS_LIMIT = 100  # ids in each list of `allowed_mentions`
_SMALL_PRINT = re.compile(rf"(?:\A|\n)-# (?:.* · )?[0-9a-f]{{{_MARK_LENGTH}}}\Z")
_FENCES = re.compile(r"\A```(?:[\w+#-]{0,20}\n)?|\n?```\Z")
_BROADCAST = re.compile(rf"{CODE}|@(?P<whom>here|everyone)")


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    mark: str  # history does not return the nonce, so this is what `find` looks for
    content: str  # the text, then the footer and the mark if there is room
    embed: discord.Embed | None  # holds them if there is not, or else a long code block
    pings: discord.AllowedMentions
    buttons: tuple[Button, ...]
    more: bool
    files: tuple[File, ...]
    attached: str = ""  # the text of one more file


def forms(post: Post, key: str, number: int) -> list[Part]:
    """The ways to send a part, the best first."""
    texts = _texts(post)
    if number >= len(texts):
        raise PlatformError(Fault.PAYLOAD, f"The message has no part {number + 1}.")
    text, pings = texts[number], () if post.markdown or post.above else post.pings
    if post.above and number == 0:
        text, pings = _under_line(post, text)
    part = _part(post, text, pings, f"{key}:{number}", more=number + 1 < len(texts))
    is_long_question = number == 0 and part.more and post.buttons and not (post.markdown or post.above or post.files)
    return [whole, part] if is_long_question and (whole := _in_one_message(post, key)) else [part]


def without_small_print(content: str) -> str:
    return _SMALL_PRINT.sub("", content)


def _under_line(post: Post, text: str) -> tuple[str, tuple[str, ...]]:
    """The first part with its line above, and that line's pings. Discord allows a ping for a whole message."""
    line = markup.bare_mentions(post.above)
    pings = tuple(mention.token for mention in mentions_in(line) if mention.token in post.pings)
    if "@here" in pings or "@everyone" in pings:
        # In code too: the text is a model's, and Discord may not see code just where this does.
        text = re.sub("@(?=here|everyone)", "＠", text)
    return f"{line}\n{text}", pings


def _part(post: Post, text: str, pings: tuple[str, ...], name: str, more: bool) -> Part:
    text = _without_other_broadcast(text, pings)
    mark = hashlib.sha256(name.encode()).hexdigest()[:_MARK_LENGTH]
    footer = "" if more else " ".join(post.footer.split())[:FOOTER_LIMIT]
    ending = f" · {mark}" if footer else mark
    content, embed = f"{text}\n-# {markup.escape(footer, links=False)}{ending}", None
    if units(content) > CONTENT_LIMIT:
        content, embed = text, discord.Embed().set_footer(text=footer + ending)
    buttons, files = ((), ()) if more else (post.buttons, post.files)
    return Part(text, mark, content, embed, _allowed(text, pings), buttons, more, files)


def _in_one_message(post: Post, key: str) -> Part | None:
    """With its longest code block in an embed or a file, where it is not cut and a click replaces it with the rest."""
    text = markup.bare_mentions(post.text)
    blocks = [match for match in re.finditer(CODE, text) if match[0].startswith("```")]
    if not blocks:
        return None
    block = max(blocks, key=lambda match: len(match[0]))
    before, after = text[: block.start()], text[block.end() :]
    rest = f"{before}(shown below){after}" if after.strip() or not before.strip() else before.rstrip()
    if units(rest) > _PART_LIMIT:
        return None
    part = _part(post, rest, post.pings, f"{key}:whole", more=False)
    if units(block[0]) <= DESCRIPTION_LIMIT:
        return replace(part, embed=discord.Embed(description=block[0]))
    code = _FENCES.sub("", block[0])
    return replace(part, attached=code) if code else None


def _texts(post: Post) -> list[str]:
    taken = units(post.above) + 1 if post.above else 0
    if post.markdown:
        return split_text(markdown.convert(post.text), _PART_LIMIT - taken)
    text = markup.bare_mentions(post.text)
    return [text] if units(text) <= CONTENT_LIMIT - taken else split_text(text, _PART_LIMIT - taken)


def _without_other_broadcast(text: str, pings: tuple[str, ...]) -> str:
    """Discord has one switch for both @here and @everyone, so the one not allowed gets a full-width at sign."""
    if ("@here" in pings) == ("@everyone" in pings):
        return text
    return _BROADCAST.sub(lambda m: f"＠{m['whom']}" if m["whom"] and m[0] not in pings else m[0], text)


def _allowed(text: str, pings: tuple[str, ...]) -> discord.AllowedMentions:
    present = [mention for mention in dict.fromkeys(mentions_in(text)) if mention.token in pings]

    def ids(kind: Mentioned) -> list[discord.Object]:
        numbers = [snowflake(mention.id) for mention in present if mention.kind is kind]
        return [discord.Object(number) for number in numbers if number][:_PINGS_LIMIT]

    return discord.AllowedMentions(
        everyone=any(mention.token in ("@here", "@everyone") for mention in present),
        users=ids(Mentioned.PERSON),
        roles=ids(Mentioned.GROUP),
        replied_user=False,
    )
