"""Column types and row ids."""

import secrets
import threading
import time
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import lru_cache

from sqlalchemy import BigInteger, Dialect, Enum, Text, TypeDecorator

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


@lru_cache(maxsize=64)  # a batch holds the same few instants many times over
def microseconds(at: datetime) -> int:
    return (at - _EPOCH) // _MICROSECOND


def named(members: type[StrEnum], checked: bool = False) -> Enum:
    """Stored as its value. A check keeps out a row that could not be read back, but slows each write to it."""
    return Enum(
        members,
        native_enum=False,
        create_constraint=checked,
        length=20,
        values_callable=lambda _: list(map(str, members)),
    )


class Instant(TypeDecorator[datetime]):
    """Microseconds since 1970: exact, free of zones, and compared the same way by every database."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else microseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MICROSECOND


class Words(TypeDecorator[tuple[str, ...]]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: tuple[str, ...] | None, dialect: Dialect) -> str:
        return " ".join(value or ())

    def process_result_value(self, value: str | None, dialect: Dialect) -> tuple[str, ...]:
        return tuple((value or "").split())


class _Ids:
    """21 hex digits that sort in the order made, so a batch needs no answer from the database to link its rows."""

    def __init__(self) -> None:
        self._process = secrets.token_hex(4)
        self._last = 0
        self.clock_ahead = timedelta()  # the database's, so that ids from several machines sort together
        self._lock = threading.Lock()

    def __call__(self) -> str:
        with self._lock:
            self._last = max(self._last + 1, time.time_ns() // 1000 + self.clock_ahead // _MICROSECOND)
            return f"{self._last:013x}{self._process}"


new_id = _Ids()


def first_id_at(at: datetime) -> str:
    return f"{microseconds(at):013x}"
