"""Refuses a CSV file that could be read, but not as its writer meant."""

import re
from collections.abc import Sequence

from whenbot.config.errors import BadInput

_OF_TIME = re.compile(r"(?:date|day|weekday|time|hour|minute|zone|datetime|timezone)s?|tz|utc|gmt|when")
_OWN = re.compile(r"(?:note|comment|remark)s?|created|added|updated|modified|edited|submitted|reviewed|approved")
_TIME = re.compile(
    r"[0-9]{1,2}(?:[:h][0-9]{2}(?::[0-9]{2})?(?:\s*[ap]\.?m\.?)?|\s*[ap]\.?m\.?)"
    r"|(?:[0-9]{4}([-/.])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([-/.])[0-9]{1,2}\2[0-9]{4}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2})"
    r"(?:[ T][0-9].*)?"
    r"|(?:africa|america|asia|atlantic|australia|europe|pacific)/[\w/-]+|(?:utc|gmt)(?:[+-][0-9:]+)?",
    re.IGNORECASE,
)


def check_unused(name: str, cells: Sequence[str]) -> None:
    """`cells` are those of the column that are filled."""
    words = re.findall(r"[^\W_]+", name)
    if not cells or any(map(_OWN.fullmatch, words)):
        return
    if any(map(_OF_TIME.fullmatch, words)) or sum(bool(_TIME.fullmatch(cell)) for cell in cells) * 2 > len(cells):
        raise BadInput(
            f"The column “{name[:80]}” looks like a time, date or zone, and I would not use it. Put the whole time "
            "under “when”, like 2030-03-14 15:30, and a zone under “zone”. "
            f"If it is only for you, call it “note: {name[:80]}”."
        )


def check_uncut(number: int, cells: Sequence[str], position: int, typed: str, delimiter: str) -> None:
    """Prose has a space after its comma, where the rest of the row has none."""
    text, rest, spaced = cells[position], cells[position + 1], f"{delimiter} "
    if text and rest and (whole := text + spaced + rest) in typed and typed.count(spaced) < sum(map(bool, cells)) - 1:
        raise BadInput(
            f"Row {number}: “{whole[-80:]}” would be cut in two. If it is one text, put double quotes around it. "
            f"If not, remove the space after the “{delimiter}”."
        )
