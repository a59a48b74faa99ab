"""Keeps a spreadsheet from running an exported cell, and knows a cell that one has failed to work out."""

import re

# Excel's and Google's, the commonest of them in German, French and Spanish, and LibreOffice's.
_ERROR = (
    r"(?:#(?:NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|ERROR|WERT|BEZUG|ZAHL|VALEUR|NOMBRE"
    r"|¡VALOR|¡REF|¡DIV/0)!|#(?:NAME|NOM|¿NOMBRE)\?|#N/A|#GETTING_DATA|Err:5[0-9][0-9])\s*\Z"
)
# Where an apostrophe goes. A spreadsheet that splits on semicolons or tabs does not see our quotes, so for it a cell
# also starts after one of those, or after a line break. Apostrophes already there get one more, so that they return.
_GUARDED = rf"""(?:\A(?='*(?:[\t\r]|{_ERROR}))|(?<![^;\t\r\n])(?='*(?:"|[^\S\t\r\n])*[=+\-@＝＋－＠]))"""
_UNGUARDED, _GUARD, _IS_ERROR = re.compile(_GUARDED), re.compile(f"{_GUARDED}'"), re.compile(_ERROR)


def guarded(cell: str) -> str:
    return _UNGUARDED.sub("'", cell)


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell) if "'" in cell else cell


def is_error(cell: str) -> bool:
    return _IS_ERROR.match(cell) is not None
