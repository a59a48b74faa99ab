"""Lets the look-ups that serve one request share what they fetch. Nothing is kept for the next request."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar, cast

T = TypeVar("T")


@dataclass
class _Answer:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    known: bool = False
    value: object = None
    error: Exception | None = None


_answers: ContextVar[defaultdict[Hashable, _Answer] | None] = ContextVar("lookups", default=None)


@contextmanager
def together() -> Iterator[None]:
    """For a short stretch that only asks what someone may read. One inside another is part of the outer."""
    outer = _answers.get()
    token = _answers.set(defaultdict(_Answer) if outer is None else outer)
    try:
        yield
    finally:
        _answers.reset(token)


def are_together() -> bool:
    return _answers.get() is not None


async def once(key: Hashable, fetch: Callable[[], Awaitable[T]]) -> T:
    """Outside `together` it always fetches. A failure is shared too, so that a platform in trouble is asked once."""
    if (answers := _answers.get()) is None:
        return await fetch()
    answer = answers[key]
    async with answer.turn:
        if not answer.known:
            try:
                answer.value = await fetch()
            except Exception as error:
                answer.error = error
            answer.known = True
    if answer.error:
        raise answer.error
    return cast("T", answer.value)
