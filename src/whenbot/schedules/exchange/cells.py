"""Reads what a row asks for, apart from its rule. Each distinct cell is read once."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import NamedTuple

from whenbot.config.errors import BadInput
from whenbot.schedules.actors import Actor
from whenbot.schedules.clauses import Clauses, read_clauses, read_heads_up
from whenbot.schedules.clauses.values import read_switch
from whenbot.schedules.exchange.rows import Row
from whenbot.schedules.exchange.times import Times
from whenbot.schedules.references import place_by_id
from whenbot.store.states import Status

_PLACE = re.compile(r"<[^<>]*>|(?:[A-Za-z]+: *)?[^\s,;]+")
_BARE = re.compile(r"#.+|@?(?:[0-9]+|[CGDUW][A-Z0-9]+)(?:/[0-9.]+)?")


class Whose(NamedTuple):
    platform: str
    workspace: str  # empty if the row does not say, like the author
    author: str
    targets: tuple[str, ...]


class State(NamedTuple):
    paused: bool
    until: datetime | None = None


class Cells:
    def __init__(self, actor: Actor, platforms: Collection[str], times: Times, now: datetime) -> None:
        """`platforms` are those that a place with no platform may be on."""
        self._actor = actor
        self._platforms = platforms
        self._times = times
        self._now = now
        self._whose_of = cache(self._whose)
        self._clauses_of = cache(self._clauses)
        self._heads_up = cache(read_heads_up)

    def whose(self, row: Row) -> Whose:
        return self._whose_of(row.to, row.author, row.workspace)

    def clauses(self, row: Row, platform: str) -> Clauses:
        """What its `settings` say comes before the cells that can say the same."""
        given = self._clauses_of(row.settings, platform)
        return Clauses(
            given.options,
            row.name or None,
            given.late or row.late or None,
            given.recipients,
            given.each,
            given.test_first,
            given.description or row.description or None,
            given.heads_up or self._heads_up(row.heads_up) or None,
            given.above or row.above or None,
            given.replaces or _switch(row.replace_previous) or None,
        )

    def state(self, row: Row) -> State | None:
        """None if it says nothing of that, or only of a pause that is over."""
        status = row.status.lower()
        if status not in ("", Status.ACTIVE, Status.PAUSED):
            raise BadInput(f"The status is “{row.status[:80]}”, and must be active or paused.")
        if not row.paused_until:
            return State(status == Status.PAUSED) if status else None
        if status == Status.ACTIVE:
            raise BadInput("It is active, and also has “paused-until”. Keep one.")
        until = self._times.instant(row.paused_until, row.zone)
        return State(True, until) if until > self._now else None

    def _whose(self, to: str, author: str, workspace: str) -> Whose:
        actor, said = self._actor, ""
        if not actor.is_operator:
            return Whose(actor.platform, actor.workspace, actor.id, self._targets(to, actor.platform))
        if workspace:
            said, _, workspace = workspace.partition(":")
            if not re.fullmatch(r"[\w:]{1,40}", workspace):
                raise BadInput("Write the workspace like discord:4567, with the server's id.")
        person = place_by_id(author.replace(":@", ":").replace(":", ":@")) if author else None
        named = {one.lower() for one in re.findall(r"(?:^|[\s,;])([A-Za-z]+):", to)}
        plain = {said.lower()} if said else {person.platform} if person else named or self._platforms
        targets = self._targets(to, min(plain) if len(plain) == 1 else "")
        platform = said.lower() or place_by_id(targets[0]).platform
        if person and person.platform != platform:
            raise BadInput(f"The author must be a person on {platform.title()}, like the target.")
        return Whose(platform, workspace, person.id if person else "", targets)

    def _targets(self, to: str, platform: str) -> tuple[str, ...]:
        if not (written := _PLACE.findall(to)):
            raise BadInput("It has no “to”. Write a channel like slack:#eng or discord:4567.")
        return tuple(self._qualified(one, platform) for one in written)

    def _qualified(self, written: str, platform: str) -> str:
        if not _BARE.fullmatch(written):
            if self._actor.is_operator or written != "me":
                place_by_id(written)
            return written
        if not platform:
            raise BadInput(
                f"I can't tell which platform “{written[:80]}” is on. "
                f"Write slack:{written[:80]} or discord:{written[:80]}."
            )
        return f"{platform}:{written}"

    def _clauses(self, settings: str, platform: str) -> Clauses:
        given = read_clauses(settings)
        if given.name:
            raise BadInput("Give its name under “name”, and not among its settings.")
        recipients = tuple(f"{platform}:{one}" if one[0] == "#" else one for one in given.recipients or ())
        return replace(given, recipients=recipients or None)


def ids_in(written: str) -> tuple[str, ...]:
    return tuple(place_by_id(one).id for one in _PLACE.findall(written)) if written else ()


def _switch(written: str) -> bool:
    try:
        return written not in ("", "0") and (written == "1" or read_switch(written, False))
    except BadInput:
        raise BadInput(f"“replace-previous” is “{written[:80]}”, and must be yes or no.") from None
