"""Discord's inline markup."""

import re
import unicodedata

from whenbot.platforms.markdown import EMOJI
from whenbot.platforms.mentions import Mention, pieces
from whenbot.platforms.splitting import units

# Discord takes a bare address whole, so a backslash inside one would become part of the link.
_URL = r"https?://[^\s<>`*|\[\]\\]+"
_TOKEN = rf"<(?:@[!&]?|#|a?:\w+:)\d+>|<t:\d+(?::\w)?>|{EMOJI}"
_MARKUP = (
    r"[\\*~`|\[]|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word is not markup
    r"|<(?=[@#:/]|\w+:)|@(?=here|everyone)|:(?=//|[a-z][\w+-]*:)"
    r"|^(?P<indent> *)(?P<block>[#>-])|^(?P<number> *\d+)\.(?= )"
)
_SPECIAL = re.compile(_MARKUP, re.MULTILINE)
_SPECIAL_OR_URL = re.compile(f"(?P<kept>{_URL})|{_MARKUP}", re.MULTILINE)
_SPECIAL_OR_LIVE = re.compile(f"(?P<kept>{_URL}|{_TOKEN})|{_MARKUP}", re.MULTILINE)
# In a link's label these are no markup: a line's first sign, a lone bar or tilde, a pair of brackets.
_NEEDLESS_ESCAPE = re.compile(r"\\([#>.-]|\|(?!\\\|)|~(?!\\~)|\[(?=[^\[\]]*\]))")
_SPOILS_LABEL = re.compile(rf"[\\\n\[\]\ufe0f]|://|{_TOKEN}")


def escape(text: str, links: bool = True) -> str:
    """The text as Discord must get it to show it as it is. With `links`, addresses stay clickable."""
    return (_SPECIAL_OR_URL if links else _SPECIAL).sub(_escaped, text)


def prose(text: str) -> str:
    """Like `escape`, but mentions, times and emoji are shown as such."""
    return _SPECIAL_OR_LIVE.sub(_escaped, text)


def _escaped(match: re.Match[str]) -> str:
    return match[0] if match.groupdict().get("kept") else f"{match[0][:-1]}\\{match[0][-1]}"


def code(text: str) -> str:
    if "\n" in text:
        return code_block(text)
    if "`" not in text:
        return f"`{text}`" if text else ""
    return f"`` {_apart(text, 2)} ``"


def code_block(text: str, language: str = "") -> str:
    return f"```{language}\n{_apart(text, 3)}\n```"


def _apart(text: str, run: int) -> str:
    """Nothing can be escaped inside code, so a run of backticks that would end it is parted by zero-width spaces."""
    return re.sub(f"`{{{run},}}", lambda backticks: "\u200b".join(backticks[0]), text)


def link(label: str, url: str) -> str:
    """`label` is markup already. Where Discord would not mask the address with it, the address follows it."""
    if url.startswith("mailto:") and (email := escape(url.removeprefix("mailto:"))) != label:
        return f"{label} ({email})"
    if not re.match(r"https?://", url):
        return label
    target = url.replace("(", "%28").replace(")", "%29").replace(" ", "%20")
    if not label.strip() or re.fullmatch(r"https?://\S*", label):
        return target
    mask = _NEEDLESS_ESCAPE.sub(r"\1", label)
    return f"[{mask}]({target})" if _can_mask(mask) else f"{label} (<{target}>)"


def _can_mask(label: str) -> bool:
    """Discord shows a label's backslashes, and the link's raw markup if it holds an emoji, a mention or an address."""
    unpaired = re.sub(r"\[([^\[\]]*)\]", r"\1", label)
    return not _SPOILS_LABEL.search(unpaired) and all(unicodedata.category(sign) != "So" for sign in label)


def quote(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.split("\n"))


def shortened(text: str, limit: int) -> str:
    """On one line of at most `limit` units, for a place that takes no markup."""
    line = " ".join(text.split())
    if units(line) <= limit:
        return line
    line = line[: limit - 1]
    while units(line) >= limit:
        line = line[:-1]
    return f"{line.rstrip()}…"


def bare_mentions(text: str) -> str:
    """The neutral form and Discord's are the same, once labels and the old `<@!id>` are gone."""
    return "".join(piece.token if isinstance(piece, Mention) else piece for piece in pieces(text))
