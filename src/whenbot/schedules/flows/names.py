"""What flows, steps and parameters may be called."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
NAME_RULE = "Use up to 40 small letters, digits, - and _, starting with a letter or a digit."
OF_THE_RUN = ("steps", "slot", "findings")
# python-liquid reads these as its own words even after a dot.
KEYWORD = re.compile(
    "true|false|nil|null|empty|blank|and|or|contains|not|in|offset|limit|reversed|cols|continue|with|for|as|if|else"
    "|required"
)


def is_reserved(name: str) -> bool:
    """Whether a template would take it for something other than a parameter."""
    return name in (*OF_THE_RUN, "forloop") or bool(KEYWORD.fullmatch(name) or re.match(r"\d+\b", name))


def quoted(text: object) -> str:
    line = " ".join(str(text)[:200].split())
    return f"“{line[:60]}…”" if len(line) > 60 else f"“{line}”"


def suggestion(wrong: str, known: Iterable[str]) -> str:
    choices = list(known)
    if near := get_close_matches(wrong[:60].lower(), choices, 1, 0.7):
        return f"Did you mean “{near[0]}”?"
    return f"Use one of: {', '.join(choices)}." if choices else "There are none."
