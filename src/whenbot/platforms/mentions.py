"""The mentions in a text.

Text inside Whenbot is plain, with no escaping. A mention is `<@ID>` (person), `<#ID>` (channel) or `<@&ID>` (role or
user group), each with an optional `|label` before the `>`; or one of `@here`, `@channel` and `@everyone`. A Slack link
with a label stays `<url|label>`. Nothing inside backticks is a mention.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum


class Mentioned(Enum):
    PERSON = "@"
    CHANNEL = "#"
    GROUP = "@&"
    EVERYBODY = "!"


@dataclass(frozen=True, slots=True)
class Mention:
    kind: Mentioned
    id: str  # for EVERYBODY: here, channel or everyone
    label: str = ""

    @property
    def token(self) -> str:
        """The mention as text, without its label."""
        return f"@{self.id}" if self.kind is Mentioned.EVERYBODY else f"<{self.kind.value}{self.id}>"


CODE = r"(?s:```.*?```)|`[^`\n]+`"
_MENTION = re.compile(
    rf"{CODE}|<(?P<kind>@&|@|#)!?(?P<id>[A-Z0-9]+)(?:\|(?P<label>[^<>\n]*))?>"
    r"|(?<![\w/@])@(?P<everybody>here|channel|everyone)(?![\w-])"
)


def pieces(text: str) -> Iterator[str | Mention]:
    """The text in order, cut into its mentions and the plain stretches between them."""
    done = 0
    for match in _MENTION.finditer(text):
        if match["id"]:
            mention = Mention(Mentioned(match["kind"]), match["id"], match["label"] or "")
        elif match["everybody"]:
            mention = Mention(Mentioned.EVERYBODY, match["everybody"])
        else:
            continue
        if match.start() > done:
            yield text[done : match.start()]
        yield mention
        done = match.end()
    if done < len(text):
        yield text[done:]


def mentions_in(text: str) -> list[Mention]:
    return [piece for piece in pieces(text) if isinstance(piece, Mention)]


def without_channel_labels(text: str) -> str:
    if "<#" not in text:
        return text
    return _MENTION.sub(
        lambda match: f"<#{match['id']}>" if match["kind"] == "#" and "|" in match[0] else match[0], text
    )
