"""Schedules as CSV, in and out."""

import csv
import difflib
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache

from whenbot.config.errors import BadInput, WhenbotError
from whenbot.schedules import late
from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.clauses import read_clauses
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Proposal, unclear
from whenbot.schedules.references import place_by_id, write_place
from whenbot.schedules.shaping import write_settings
from whenbot.store.records import Kind, Schedule, Status
from whenbot.timing import Question, Rule, UnreadableTime, Viewpoint, find_zone, read_phrase

COLUMNS = ("when", "to", "text", "kind", "name", "zone", "author", "status", "late", "settings", "stopped")
_ALIASES = {"timezone": "zone", "time zone": "zone", "tz": "zone"}
_REQUIRED = {"when", "to", "text"}
_SHOWN_PROBLEMS = 20
_LONG_AGO = (datetime(2020, 1, 1, tzinfo=UTC), datetime(2021, 6, 2, tzinfo=UTC))
_HEADER_WITHIN = 4_000  # characters
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


async def import_csv(operations: Operations, text: str, zone: str, now: datetime) -> list[Schedule]:
    """Saves every row or, naming the rows at fault, none."""

    @cache
    def rule_of(phrase: str, row_zone: str, paused: bool) -> Rule:
        return _rule(phrase, find_zone(row_zone or zone), paused, now)

    prepared: list[Schedule] = []
    problems: list[str] = []
    for number, row in _rows(text):
        try:
            if None in row:
                raise BadInput("It has more cells than the header. Put double quotes around a text that has commas.")
            proposal = _proposal(row, rule_of(row["when"], row["zone"], _is_paused(row["status"])), now)
            # A microsecond apart, so that rows due together are posted in the file's order.
            prepared.append(await operations.prepare(OPERATOR, proposal, now + timedelta(microseconds=number)))
        except WhenbotError as error:
            problems.append(f"Row {number}: {error}")
            if len(problems) == _SHOWN_PROBLEMS:
                break
    if problems:
        raise BadInput("\n".join(["Nothing was imported.", *problems]))
    return await operations.save(OPERATOR, prepared)


def unused_columns(text: str) -> list[str]:
    return [name for name in _header(text)[2] if name and name not in COLUMNS]


async def export_csv(operations: Operations, now: datetime) -> str:
    writer = csv.writer(out := io.StringIO())
    writer.writerow(COLUMNS)
    for view in (await operations.views.page(OPERATOR, 1, None, ended=False)).views:
        one, rule = view.schedule, view.schedule.rule
        author = one.author and f"{one.platform}:{one.author}"
        cells = (
            rule.phrase(now),
            " ".join(map(write_place, one.targets)),
            one.text,
            one.kind,
            one.name,
            rule.zone_name,
            author,
        )
        stopped = " ".join(f"{one.platform}:@{id}" for id in one.declined)
        writer.writerow(
            f"'{cell}" if _FORMULA.match(cell) else cell
            for cell in (*cells, one.status, late.write_policy(one.late_limit), write_settings(one), stopped)
        )
    return out.getvalue()


def _rows(text: str) -> Iterator[tuple[int, dict[str | None, str]]]:
    """Each row with its number in a spreadsheet. Cells past the header's last are under None."""
    delimiter, header_row, header = _header(text)
    number = 0
    try:
        # Strict, because a quote that is never closed would otherwise swallow the rows after it.
        for number, cells in enumerate(_reader(text, delimiter, strict=True), 1):
            if number > header_row and "".join(cells).strip():
                yield number, _row(header, cells)
    except csv.Error as error:
        raise BadInput(
            f"Nothing was imported. Row {number + 1} has a stray or unclosed double quote, or is too long ({error}). "
            'Inside a quoted text, write a quote as "".'
        ) from None


def _header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, and the header's row number and names. A title may come above it."""
    for delimiter in ",;\t":
        for number, cells in enumerate(_reader(text[:_HEADER_WITHIN], delimiter, strict=False), 1):
            header = [_ALIASES.get(name, name) for name in (cell.strip().lower() for cell in cells)]
            if set(header) >= _REQUIRED:
                _check_header(header)
                return delimiter, number, header
    raise BadInput("I can't find the header. The first row must name the columns when, to and text.")


def _reader(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _check_header(header: list[str]) -> None:
    for name in filter(None, header):
        # Any other column is the user's own, but a misspelt one of ours must not be passed over.
        if name not in COLUMNS and (near := difflib.get_close_matches(name, [*COLUMNS, *_ALIASES], 1, 0.8)):
            raise BadInput(f"Is the column “{name}” meant to be “{near[0]}”? Rename it, either way.")
        if name in COLUMNS and header.count(name) > 1:
            raise BadInput(f"The column “{name}” comes twice. Keep one.")


def _row(header: list[str], cells: list[str]) -> dict[str | None, str]:
    row: dict[str | None, str] = dict.fromkeys(COLUMNS, "")
    for position, cell in enumerate(cells):
        cell = cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
        if cell := cell.replace("\r\n", "\n").strip():
            row[(header[position] if position < len(header) else None) or None] = cell
    return row


def _proposal(row: dict[str | None, str], rule: Rule, now: datetime) -> Proposal:
    kind = Kind.named(row["kind"].lower() or Kind.MESSAGE)
    targets = re.split(r"(?<![:\s])[\s,;]+(?=[A-Za-z]+:)", row["to"])
    target, *_ = map(place_by_id, targets)
    author = row["author"] and place_by_id(row["author"].replace(":@", ":").replace(":", ":@")).id
    if author and not row["author"].lower().startswith(target.platform):
        raise BadInput(f"The author must be a person on {target.platform.title()}, like the target.")
    clauses = read_clauses(row["settings"])
    clauses = replace(clauses, name=row["name"] or clauses.name, late=row["late"] or clauses.late)
    paused, stopped = _is_paused(row["status"]), tuple(place_by_id(one).id for one in row["stopped"].split())
    return Proposal(kind, rule, row["text"], targets, now, clauses, author, paused=paused, declined=stopped)


def _rule(phrase: str, zone: tzinfo, paused: bool, now: datetime) -> Rule:
    try:
        reading = read_phrase(phrase, Viewpoint(now, zone))
    except UnreadableTime:
        # A paused schedule's time may have passed. A phrase that names it outright reads the same from any earlier day.
        early = {read_phrase(phrase, Viewpoint(then, zone)) for then in _LONG_AGO} if paused else set()
        if len(early) != 1:
            raise
        reading = early.pop()
    if isinstance(reading, Question):
        raise unclear(reading)
    return reading


def _is_paused(status: str) -> bool:
    if status.lower() not in ("", Status.ACTIVE, Status.PAUSED):
        raise BadInput(f"The status is “{status[:80]}”, and must be active or paused.")
    return status.lower() == Status.PAUSED
