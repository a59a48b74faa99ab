"""Rows as CSV."""

import csv
import difflib
import io
from collections.abc import Iterator, Sequence
from operator import attrgetter

from whenbot.config.errors import BadInput
from whenbot.schedules.exchange import formulas, misreads
from whenbot.schedules.exchange.rows import KEYS, SPELLINGS, Row, Sheet, check_count, field_called

_REQUIRED = ("when", "to", "text")
_COLUMNS = tuple(
    field
    for field in dict.fromkeys((*_REQUIRED, "kind", "name", "zone", "author", "status", *Row._fields))
    if field not in ("flow", "flow_version", "files")
)
_HEADER_WITHIN = 4_000  # characters
_PROSE = ("text", "description", "above")


def read_csv(text: str, most: int) -> Sheet:
    delimiter, header_row, header = _header(text)
    ours = {position: field for position, name in enumerate(header) if (field := field_called(name)) in _COLUMNS}
    places = [(position, Row._fields.index(field)) for position, field in ours.items()]
    nameless = [position for position, name in enumerate(header) if not name]
    unused: dict[int, list[str]] = {at: [] for at, name in enumerate(header) if name and at not in ours}
    prose = [at for at, field in ours.items() if field in _PROSE and at + 1 < len(header) and delimiter in ",;"]
    rows: list[tuple[int, Row]] = []
    for number, cells, typed in _numbered(text, delimiter):
        if number <= header_row or not "".join(cells).strip():
            continue
        cells += [""] * (len(header) - len(cells))
        if "".join(cells[len(header) :] + [cells[position] for position in nameless]).strip():
            raise BadInput(
                f"Row {number}: It has more cells than the header. Put double quotes around a text that has commas."
            )
        for position in prose:
            misreads.check_uncut(number, cells, position, typed, delimiter)
        for position, filled in unused.items():
            if cell := cells[position].strip():
                filled.append(cell)
        values = list(Row())
        for position, place in places:
            if cell := cells[position]:
                if formulas.is_error(cell):
                    raise BadInput(
                        f"Row {number}: Its “{header[position]}” is {cell}, a spreadsheet's error. Mend that cell. "
                        "A text that starts with =, + or - needs an apostrophe in front."
                    )
                values[place] = _tidied(formulas.unguarded(cell))
        rows.append((number, Row._make(values)))
        check_count(len(rows), most)
    for position, filled in unused.items():
        misreads.check_unused(header[position], filled)
    absent = frozenset(Row._fields).difference(ours.values())
    return Sheet(rows, "Row", absent, tuple(header[position] for position in unused), _tidied)


def write_csv(rows: Sequence[Row]) -> str:
    writer = csv.writer(out := io.StringIO())
    writer.writerow(KEYS[field] for field in _COLUMNS)
    for cells in map(attrgetter(*_COLUMNS), rows):
        writer.writerow([cell and formulas.guarded(cell.lstrip(" ")) for cell in cells])
    return out.getvalue()


def _tidied(cell: str) -> str:
    return cell.replace("\r\n", "\n").strip()


def _numbered(text: str, delimiter: str) -> Iterator[tuple[int, list[str], str]]:
    """Each row's number and cells, and the row as it was typed."""
    number, end, source = 0, 0, io.StringIO(text, newline="")
    try:
        # Strict, because a quote that is never closed would otherwise swallow the rows after it.
        for number, cells in enumerate(_reader(source, delimiter, strict=True), 1):
            yield number, cells, text[end : (end := source.tell())]
    except csv.Error as error:
        raise BadInput(
            f"Row {number + 1} has a stray or unclosed double quote, or is too long ({error}). "
            'Inside a quoted text, write a quote as "".'
        ) from None


def _header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, and the header's row number and names. A title may come above it."""
    for delimiter in ",;\t|":
        top = io.StringIO(text[:_HEADER_WITHIN], newline="")
        for number, cells in enumerate(_reader(top, delimiter, strict=False), 1):
            if set(map(field_called, cells)).issuperset(_REQUIRED):
                _check_header(header := [cell.strip().lower() for cell in cells])
                return delimiter, number, header
    raise BadInput("I can't find the header. The first row must name the columns when, to and text.")


def _reader(source: io.StringIO, delimiter: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _check_header(header: list[str]) -> None:
    fields = list(map(field_called, header))
    spellings = [one for one in SPELLINGS if field_called(one) in _COLUMNS]
    for name, field in zip(header, fields, strict=True):
        # Any other column is the user's own, but a misspelt one of ours must not be passed over.
        if not field and (near := difflib.get_close_matches(name, spellings, 1, 0.8)):
            raise BadInput(f"Is the column “{name}” meant to be “{near[0]}”? Rename it, either way.")
        if field and fields.count(field) > 1:
            raise BadInput(f"The column “{name}” comes twice. Keep one.")
