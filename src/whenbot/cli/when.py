"""`whenbot when`: shows how a phrase is read. It needs no database, chat SDK or model."""

import json
import sys
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Annotated

import typer

from whenbot.config.errors import BadInput, WhenbotError
from whenbot.timing import Question, Request, Rule, Viewpoint, find_zone, format_instant, read_phrase, read_request

SHOWN = 5
_KIND_CHOICES = ["Send it as a message", "Run it as a prompt"]


def when(
    text: Annotated[str | None, typer.Argument(help='A time, like "every weekday at 9am".')] = None,
    tz: Annotated[str | None, typer.Option(help="The zone to read it in. Default: WHENBOT_TIMEZONE.")] = None,
    now: Annotated[str | None, typer.Option(help="Read it as if at this ISO 8601 time.")] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Read JSON Lines (text, now, tz) from standard input.")
    ] = False,
    request: Annotated[bool, typer.Option("--request", help="Read whole requests, with a target and a text.")] = False,
) -> None:
    """Show how a phrase is read, and its next times."""

    @cache
    def default_zone() -> tzinfo:
        if tz is not None:
            return find_zone(tz)
        from whenbot.config.settings import load_settings

        return find_zone(load_settings().timezone)

    if batch == (text is not None):
        raise BadInput('Give either a phrase or --batch, like: whenbot when "every weekday at 9am"')
    if text is None:
        # Bytes, so that neither the locale nor one badly encoded line can stop the batch.
        for line in sys.stdin.buffer:
            print(json.dumps(_answer(line, request, default_zone, now)), flush=True)
        return
    viewpoint = _viewpoint(now, default_zone())
    _show(read_request(text, viewpoint) if request else read_phrase(text, viewpoint), viewpoint.now)


def _viewpoint(now: str | None, zone: tzinfo) -> Viewpoint:
    if now is None:
        return Viewpoint(datetime.now(UTC), zone)
    try:
        instant = datetime.fromisoformat(now)
    except ValueError:
        instant = None
    if instant is None or not 1900 <= instant.year < 2200:
        raise BadInput(f"I can't use {now!r} as the time now. Write it like 2030-03-11T09:00:00Z.")
    return Viewpoint(instant if instant.tzinfo else instant.replace(tzinfo=zone), zone)


def _show(reading: Rule | Request | Question, now: datetime) -> None:
    if isinstance(reading, Question):
        print(reading.prompt, *(f"  {choice.label}" for choice in reading.choices), sep="\n")
        return
    if isinstance(reading, Request):
        targets = ", ".join((reading.target or "here", *reading.also))
        print(f"{reading.kind or 'message or prompt'} to {targets}: {reading.text}")
    rule = reading.rule if isinstance(reading, Request) else reading
    print(f"{rule.describe()} ({rule.zone_name})")
    for slot in rule.upcoming(now, SHOWN):
        print(f"  {format_instant(slot, rule.zone, now)}")


def _answer(line: bytes, request: bool, default_zone: Callable[[], tzinfo], now: str | None) -> dict[str, object]:
    try:
        case = _case(line)
        viewpoint = _viewpoint(case.get("now", now), find_zone(case["tz"]) if "tz" in case else default_zone())
        reading = read_request(case["text"], viewpoint) if request else read_phrase(case["text"], viewpoint)
    except WhenbotError as error:
        return {"error": str(error)}
    if isinstance(reading, Question):
        return {"choices": [choice.label for choice in reading.choices]}
    if isinstance(reading, Rule):
        return {"times": _times(reading, viewpoint.now)}
    if reading.kind is None:
        return {"choices": _KIND_CHOICES}
    answer = {"times": _times(reading.rule, viewpoint.now), "message": reading.text, "target": reading.target or "here"}
    return {**answer, "also": list(reading.also)} if reading.also else {**answer}


def _case(line: bytes) -> dict[str, str]:
    try:
        case = json.loads(line)
    except (ValueError, RecursionError):
        case = None
    if isinstance(case, dict):
        given = {key: case[key] for key in ("text", "now", "tz") if case.get(key) is not None}
        if "text" in given and all(isinstance(value, str) for value in given.values()):
            return given
    raise BadInput(
        'Each line must be JSON like {"text": "tomorrow at 9am", "now": "2030-03-11T09:00:00Z", "tz": "UTC"}'
    )


def _times(rule: Rule, now: datetime) -> list[str]:
    return [slot.isoformat().replace("+00:00", "Z") for slot in rule.upcoming(now, SHOWN)]
