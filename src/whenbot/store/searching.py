"""Ranks notes by a query's words.

Each database's index says which notes hold a word. The score is ours: PostgreSQL's ignores how rare a word is, and
SQLite's counts notes that the searcher may not see.
"""

import math
import re
import unicodedata
from functools import reduce
from itertools import groupby
from operator import add

from sqlalchemy import ColumnElement, Connection, Select, case, column, func, literal_column, or_, select, table

from whenbot.store.records import Note
from whenbot.store.tables import note

_LONGEST_QUERY = 10_000
_MOST_WORDS = 32
# Among a few notes these can be as rare as any word.
_FILLERS = re.compile(
    "a|about|an|and|are|as|at|be|by|did|do|does|for|from|had|has|have|how|i|in|is|it|me|my|of|on|or|our|s|t|that|the"
    "|their|this|to|was|we|were|what|when|where|which|who|why|with|you|your"
)
_keys = table("note_search_key", column("key"), column("id"))
_index = table("note_search", column("rowid"), column("text"))


def ranked(connection: Connection, among: ColumnElement[bool], query: str, limit: int | None) -> list[Note]:
    found = select(note).select_from(note).where(among)
    if words := _words(query):
        total = connection.execute(select(func.count()).select_from(note).where(among)).scalar_one()
        matches: list[ColumnElement[bool]]
        if connection.dialect.name == "sqlite":
            matches = [_keys.c.key.in_(_holding(word)) for word in words]
            either = _planned(connection, among, total, _holding(*words))
            found = select(note).join_from(note, _keys, _keys.c.id == note.c.id).where(either)
        else:
            matches = [_in_postgres(word) for word in words]
            found = found.where(or_(*matches))
        counts = connection.execute(found.with_only_columns(*(func.count().filter(one) for one in matches))).one()
        # Whole numbers, so that equal scores are exactly equal.
        scores: list[ColumnElement[int]] = [
            case((match, round(1000 * math.log(1 + total / count))), else_=0)
            for match, count in zip(matches, counts, strict=True)
            if count
        ]
        if not scores:
            return []
        found = found.order_by(reduce(add, scores).desc())
    return Note.all_of(connection.execute(found.order_by(note.c.created_at.desc(), note.c.id.desc()).limit(limit)))


def purge(connection: Connection) -> None:
    """SQLite's index keeps the words of forgotten notes until its parts are merged."""
    connection.exec_driver_sql("PRAGMA secure_delete = ON")
    connection.exec_driver_sql("INSERT INTO note_search (note_search) VALUES ('optimize')")


def _words(query: str) -> list[str]:
    """Only letters, marks and digits, so nothing in them is an operator."""
    runs = groupby(query[:_LONGEST_QUERY], lambda character: unicodedata.category(character)[0] in "LMN")
    written = ["".join(characters) for _, characters in runs]
    words = {word.lower(): word for word in written if any(map(str.isalnum, word))}
    # In capitals, IT and WHO are names.
    telling = [word for lower, word in words.items() if not _FILLERS.fullmatch(lower) or word[1:].isupper()]
    return (telling or list(words.values()))[:_MOST_WORDS]


def _holding(*words: str) -> Select[int]:
    return select(_index.c.rowid).where(_index.c.text.match(" OR ".join(f'"{word}"' for word in words)))


def _planned(
    connection: Connection, among: ColumnElement[bool], total: int, holding: Select[int]
) -> ColumnElement[bool]:
    """Both conditions, with the wider one hidden from SQLite's planner.

    Left to itself, it tries each match against each note in turn: minutes, among 100,000.
    """
    if connection.execute(select(func.count()).select_from(holding.limit(total).subquery())).scalar_one() < total:
        return _keys.c.key.in_(holding) & (case((among, 1)) == 1)
    return among & (_keys.c.key + 0).in_(holding)


def _in_postgres(word: str) -> ColumnElement[bool]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return column("note_search").bool_op("@@")(func.plainto_tsquery(literal_column("'note_search'"), plain))
