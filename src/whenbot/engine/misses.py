"""Slots that it became too late to run, and the one notice that each author gets of them."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import Connection

from whenbot.cards import notices
from whenbot.config.settings import Settings
from whenbot.engine import chronicle, setbacks
from whenbot.schedules.actors import own_zone
from whenbot.store import deliveries, misses, runs, schedules
from whenbot.store.states import Outcome, Trigger

_NAMED = 5
_STUCK = "stuck"


def record(connection: Connection, reasons: Mapping[str, str], news: Collection[str], now: datetime) -> None:
    """Ends these runs as missed, each with its reason. Their authors will hear of those in `news`."""
    alike: dict[str, list[str]] = defaultdict(list)
    for run_id, reason in reasons.items():
        alike[reason].append(run_id)
    for reason, ids in alike.items():
        runs.finish(connection, ids, Outcome.MISSED, reason, now)
    if reasons:
        chronicle.note(connection, logging.WARNING, "Missed. `whenbot history` gives the reason.", list(reasons))
        misses.add(connection, news)


def account(connection: Connection, settings: Settings, platform: str, now: datetime) -> bool:
    """Gives up what has waited past its late limit, and tells the authors. Says whether there was anything to tell."""
    expired = deliveries.expire(connection, platform, now) | runs.expired(connection, platform, now)
    reasons = {id: f"It waited until it was too late to send. {why or ''}".strip() for id, why in expired.items()}
    record(connection, reasons, _news(connection, reasons), now)
    authors = misses.untold_authors(connection, platform)
    for author in authors:
        theirs = misses.gather(connection, platform, author)
        named = [(schedules.get(connection, id), slot) for id, slot in theirs[:_NAMED]]
        zone = own_zone(connection, platform, author)
        notice = notices.missed(named, len(theirs) - len(named), zone, now)
        about = named[0][0].but(author=author)
        misses.told(connection, platform, author, setbacks.notify(connection, settings, about, notice, now) or "nobody")
    return bool(authors)


def _news(connection: Connection, expired: Collection[str]) -> list[str]:
    """A schedule that stays stuck misses slot after slot, and that is told once until it has succeeded again."""
    if not expired:
        return []
    by_schedule = {
        run.schedule: run.id for run in runs.get_many(connection, expired) if run.trigger is not Trigger.HEADS_UP
    }
    untold = [one for one in schedules.get_many(connection, list(by_schedule)) if _STUCK not in one.causes_told]
    for one in untold:
        schedules.set_columns(connection, [one.id], causes_told=(*one.causes_told, _STUCK))
    return [by_schedule[one.id] for one in untold]
