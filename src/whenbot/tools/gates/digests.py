"""Short stand-ins for what is too large to store."""

from base64 import urlsafe_b64encode
from hashlib import sha256

MARK = 8  # characters, or 48 bits: enough to tell apart the lines of a page or the items of a feed


def digest(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return urlsafe_b64encode(sha256(data).digest()[:15]).decode()


def mark(content: str) -> str:
    return digest(content)[:MARK]


def marks_in(joined: str) -> list[str]:
    return [joined[start : start + MARK] for start in range(0, len(joined), MARK)]
