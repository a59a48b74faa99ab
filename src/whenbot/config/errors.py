"""The root error. Each message is written for a person, and names the fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class WhenbotError(Exception):
    """Something that a person can understand, and usually mend."""

    def __init__(self, message: str = "", *, about: str = "") -> None:
        super().__init__(message)
        self.about = about  # the part of a schedule that is at fault, so that a form can show the error there


class SettingError(WhenbotError):
    """A setting or token is missing or wrong, so the process cannot go on."""


class BadInput(WhenbotError):
    """A request cannot be carried out as it was typed."""


class NotAllowed(WhenbotError):
    """The person who asked lacks the right."""


class StoreUnavailable(WhenbotError):
    """The database cannot be used just now: it is full, locked or out of reach. Nothing was half done."""


@contextmanager
def concerning(part: str) -> Iterator[None]:
    """Errors within are about this part of a schedule, unless they name another."""
    try:
        yield
    except WhenbotError as error:
        error.about = error.about or part
        raise
