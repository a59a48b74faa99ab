"""Remembers a text in little room, and says how another differs from it. For a thread."""

import json
import zlib
from base64 import b64decode, b64encode

from pydantic import JsonValue

from whenbot.store.states import GateAnswer
from whenbot.tools.gates.diffs import diff
from whenbot.tools.gates.digests import MARK, digest, mark, marks_in
from whenbot.tools.gates.verdicts import Sighting
from whenbot.tools.gates.watching import Look
from whenbot.tools.tool import Values

LINES = 20_000  # that are compared one by one


def text_of(value: JsonValue) -> str:
    """Key order, blank lines and indentation make no difference."""
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, sort_keys=True, indent=0, separators=("", ": "))
    return "\n".join(filter(None, map(str.strip, value.splitlines())))


def compared(look: Look, text: str, name: str, unchanged: str) -> Sighting:
    """`text` is as `text_of` gives it, and `name` is Markdown that can begin a sentence."""
    if look.before.get("digest") == digest(text):
        return Sighting(look.before, unchanged)
    state = snapshot(text, look.room)
    if not look.before:
        return Sighting(state, f"{name} has been noted as it is now.")
    lines, old, marks = text.splitlines(), remembered(look.before), look.before.get("marks")
    if len(lines) > LINES or (old is None and marks is None):
        return Sighting(state, f"{name} changed. It is too long for me to say where.", GateAnswer.WAKE)
    changes = diff(marks_in(str(marks)), lines, old_is_marks=True) if old is None else diff(old.splitlines(), lines)
    return Sighting(state, f"{name} changed:", GateAnswer.WAKE, changes, is_diff=True)


def snapshot(text: str, room: int) -> Values:
    """The text if it fits; or else a mark for each line, which still tells the new ones."""
    state: Values = {"digest": digest(text)}
    if len(lines := text.splitlines()) > LINES:
        return state
    if len(packed := b64encode(zlib.compress(text.encode()))) <= room:
        state["text"] = packed.decode()
    elif len(lines) * MARK <= room:
        state["marks"] = "".join(map(mark, lines))
    return state


def remembered(state: Values) -> str | None:
    return zlib.decompress(b64decode(str(state["text"]))).decode() if "text" in state else None
