"""A monthly budget, in words and in dollars."""

import re
from decimal import Decimal

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.quoting import shown

_OTHER_SIGN = r"[€£¥₹₩₽₺₪]|(?:a|au|c|ca|nz|hk|r|s)\$"
_OTHER_WORD = r"(?:euros?|pounds?|quid|yen|yuan|rupees?|francs?|eur|gbp|jpy|inr|chf|cad|aud|nzd|cny|sek|brl)\b"
_SIGN = rf"(?:(?:us)?\$|usd|{_OTHER_SIGN}|{_OTHER_WORD})"
_UNIT = rf"(?:[$€£]|(?:usd|(?:us )?dollars?|bucks?|cents?)\b|{_OTHER_WORD})"
_FIGURES = r"\.?[0-9]{1,12}(?:[.,][0-9]{1,12}){0,3}"
# These two find a budget among other words. They also find those that `read_amount` refuses, so that it can say why.
MONEY = rf"(?:{_SIGN} ?{_FIGURES}(?: ?{_UNIT})?|{_FIGURES} ?{_UNIT})"
PERIOD = r"(?:(?: (?:an?|per|each|every) | ?/ ?)(?:month|mo|day|week|year|hour|run)\b)"

_AMOUNT = re.compile(
    r"(?:(?:us)?\$|usd)? ?(?P<number>(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?|\.[0-9]+)"
    r" ?(?:\$|usd|(?:us )?dollars?|bucks?|(?P<cents>cents?))?"
    rf"(?P<period>{PERIOD}| (?:month|dai|week|year|hour)ly)?"
)
_OTHER_CURRENCY = re.compile(rf"(?<![a-z])(?:{_OTHER_WORD}|{_OTHER_SIGN})|[€£¥₹]")
_MOST = 1_000_000


def read_amount(written: str) -> float:
    words = " ".join(written.lower().split())
    if _OTHER_CURRENCY.search(words):
        raise BadInput("A budget is in US dollars, as models' prices are. Write it like $5.")
    if not (match := _AMOUNT.fullmatch(words)):
        raise BadInput(f"{shown(written)} is not an amount of money. Write it like $5 or $0.50.")
    if match["period"] and not match["period"].endswith(("month", "mo", "monthly")):
        raise BadInput("A budget is for a month, as spending is counted by the month. Write it like $5 a month.")
    amount = float(match["number"].replace(",", "")) / (100 if match["cents"] else 1)
    if amount > _MOST:
        raise BadInput(f"A budget can be up to {write_amount(_MOST)} a month.")
    return amount


def write_amount(dollars: float) -> str:
    """With every digit that it has."""
    whole, _, fraction = f"{Decimal(repr(float(dollars))):,f}".partition(".")
    return f"${whole}.{fraction:0<2}" if fraction.strip("0") else f"${whole}"
