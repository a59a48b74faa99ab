"""The kinds of question. A wrong answer is never repeated back, since it may be a token pasted in the wrong place."""

import getpass
import re
import sys
from collections.abc import Sequence

from whenbot.cli.telling import say

SKIP = "skip"
# What a terminal may put round a paste, and what comes along when a line is copied from another .env.
_PASTE_MARKS = re.compile(r"\x1b\[20[01]~")
_ASSIGNMENT = re.compile(r"(export +)?[A-Z]+(_[A-Z]+)+ *= *")


def ask(question: str, default: str = "") -> str:
    while not (answer := _read(f"{question} [{default}]: " if default else f"{question}: ") or default):
        pass
    return answer


def ask_secret(question: str, default: str, if_empty: str) -> str:
    """`if_empty` says what Enter alone does. Without it, an answer is needed."""
    prompt = f"{question} (hidden) [{if_empty}]: " if if_empty else f"{question} (hidden): "
    while not (answer := _read(prompt, hidden=True)) and not if_empty:
        pass
    if copied := _ASSIGNMENT.match(answer):
        answer = answer[copied.end() :]
    return answer.strip("\"'`“”") or default


def choose(options: Sequence[str], default: int | None) -> int:
    """By number, or by the start of an option."""
    for number, option in enumerate(options, 1):
        say(f"  {number}. {option}")
    while True:
        answer = ask("Choose", "" if default is None else str(default + 1)).lower()
        matches = [at for at in range(len(options)) if answer == str(at + 1)]
        if matches := matches or [at for at, option in enumerate(options) if option.lower().startswith(answer)]:
            return matches[0]
        say(f"Type a number from 1 to {len(options)}.")


def agree(question: str) -> bool:
    while (answer := ask(f"{question} (yes or no)", "yes").lower()) not in ("y", "yes", "n", "no"):
        pass
    return answer.startswith("y")


def again() -> bool:
    return _read(f"Press Enter when that is done, or type {SKIP}: ").lower() != SKIP


def _read(prompt: str, hidden: bool = False) -> str:
    if sys.stdin.isatty():
        answer = getpass.getpass(prompt) if hidden else input(prompt)
    else:
        answer = input(prompt)
        print()
    return "".join(filter(str.isprintable, _PASTE_MARKS.sub("", answer))).strip()
