"""Schedules into rows. Nothing in a row depends on the schedule's id, and only its skips on the day."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache

from sqlalchemy import Connection

from whenbot.platforms.directory import personal_workspace
from whenbot.schedules import late, rights, shaping
from whenbot.schedules.actors import OPERATOR, Actor
from whenbot.schedules.exchange.rows import Row
from whenbot.schedules.exchange.skips import write_skips
from whenbot.schedules.exchange.times import write_instant, write_rule
from whenbot.schedules.flows import write_flow
from whenbot.schedules.references import write_place
from whenbot.schedules.views import Views
from whenbot.store import files, imports, schedules
from whenbot.store.database import Database
from whenbot.store.options import Options
from whenbot.store.records import Schedule
from whenbot.store.states import Kind, Status


async def exported_rows(database: Database, views: Views, actor: Actor, now: datetime) -> list[Row]:
    """The live schedules that the actor may read, oldest first: those due together are posted in that order."""
    listed = await database.read(schedules.listed, rights.scope(actor), False)
    readable = [view.schedule for view in await views.of(actor, listed) if view.readable]
    contents = await database.read(contents_of, readable)
    skips = await database.read(imports.skipped_ahead, [one.id for one in readable], now)
    return await asyncio.to_thread(_rows, actor, readable, contents, skips)


def as_seen_by(actor: Actor, row: Row) -> Row:
    return row._replace(flow="", flow_version="") if row.flow and not actor.uses_agents else row


def withheld(actor: Actor, rows: Iterable[Row]) -> str:
    hidden = not actor.uses_agents and any(row.kind == Kind.FLOW for row in rows)
    return "The definitions of flows are left out, as only an owner may see them." if hidden else ""


def contents_of(connection: Connection, some: Iterable[Schedule]) -> dict[str, bytes]:
    carried = {file for one in some if one.extras_json for file in one.extras.files}
    return {file.id: file.content for file in files.with_content(connection, list(carried))}


def row_of(one: Schedule, contents: Mapping[str, bytes]) -> Row:
    rule, extras, platform = one.rule, one.extras, one.platform
    flow_version, flow = _flow(one.options_json)
    asked_in = one.origin and _origin_matters(one)
    return Row(
        name=one.name,
        description=extras.description,
        kind="" if one.kind is Kind.MESSAGE else str(one.kind),
        when=write_rule(rule),
        zone=rule.zone_name,
        to=" ".join(map(write_place, one.targets)),
        above=extras.above,
        text=one.text,
        settings=shaping.write_settings(one) if one.uses_tools else "",
        late=late.write_policy(one.late_limit),
        heads_up=late.write_length(one.heads_up) if one.heads_up else "",
        replace_previous="true" if extras.replaces else "",
        # "active" would restart, at each import, whatever had been paused since.
        status=str(one.status) if one.status is Status.PAUSED else "",
        paused_until=write_instant(one.resume_at, rule.zone_name) if one.resume_at else "",
        author=one.author and f"{platform}:{one.author}",
        stopped=" ".join([f"{platform}:@{id}" for id in one.declined]),
        workspace=_workspace(one) if _workspace_is_hidden(one) else "",
        asked_in=f"{platform}:{one.origin}" if asked_in else "",
        confirmed=" ".join(one.confirmed),
        flow_version=flow_version,
        flow=flow,
        files=tuple([(file.name, contents[file.id]) for file in extras.files if file.id in contents]),
    )


def _rows(
    actor: Actor, some: list[Schedule], contents: Mapping[str, bytes], skips: Mapping[str, list[datetime]]
) -> list[Row]:
    some.sort(key=lambda one: (one.created_at, one.id))
    uses = Counter((one.platform, one.name) for one in some if one.name)
    rows = []
    for one in some:
        row = as_seen_by(actor, row_of(one, contents))
        if one.id in skips:
            row = row._replace(skipped=write_skips(skips[one.id], row.zone))
        rows.append(row._replace(workspace=_workspace(one)) if uses[one.platform, one.name] > 1 else row)
    return rows


@lru_cache(maxsize=256)
def _flow(options_json: str) -> tuple[str, str]:
    call = Options.loads(options_json).flow
    return (str(call.version), write_flow(call.flow).rstrip("\n")) if call else ("", "")


def _workspace(one: Schedule) -> str:
    return one.workspace and f"{one.platform}:{one.workspace}"


def _workspace_is_hidden(one: Schedule) -> bool:
    """Its first target does not show it."""
    first = one.targets[0]
    in_a_server = one.platform == "discord" and first.is_person and one.workspace != personal_workspace(first.id)
    return in_a_server or first.platform != one.platform


def _origin_matters(one: Schedule) -> bool:
    """It is where a Discord moderator may write to others, and what "this channel" means."""
    if one.platform == "discord" and any(to.is_person and to.id != one.author for to in one.targets):
        return True
    return one.uses_tools and (
        shaping.completed(OPERATOR, one).sources != shaping.completed(OPERATOR, one.but(origin="")).sources
    )
