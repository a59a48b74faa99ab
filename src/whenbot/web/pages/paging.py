"""One page of a list that has been read whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Query

T = TypeVar("T")

PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
_SIZE = 50


@dataclass(frozen=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    number: int  # from 1
    pages: int
    total: int


def paged(rows: Sequence[T], number: int) -> Paged[T]:
    """Past the end it is the last page, as when the only row of a page has just been dealt with."""
    pages = max(1, -(-len(rows) // _SIZE))
    number = min(number, pages)
    return Paged(rows[(number - 1) * _SIZE : number * _SIZE], number, pages, len(rows))
