"""Fills a schedule in from what owners keep by name: `use NAME` for a saved prompt, and `NAME KEY=VALUE` for a flow."""

import re

from sqlalchemy import Connection

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses import read_arguments
from whenbot.schedules.flows import bind, read_flow
from whenbot.store import flows, saved_prompts
from whenbot.store.database import Database
from whenbot.store.flows import Version
from whenbot.store.options import Flow, FlowCall
from whenbot.store.records import Schedule
from whenbot.store.states import Kind

NAME = r"[a-z0-9][a-z0-9_-]{0,39}"
_USE = re.compile(rf"use (?:(?:the )?saved prompt )?[`\"“]?({NAME})[`\"”]?\.?", re.IGNORECASE)
_CALL = re.compile(r"\s*`?([^\s`,:@]*(@\d{1,9})?)`?[\s,:]*(?:with\s+)?(.*)", re.DOTALL)


async def filled_in(database: Database, schedule: Schedule, before: Schedule | None = None) -> Schedule:
    if schedule.kind is Kind.FLOW and schedule.options.flow is None:
        return _with(schedule, flow=await database.read(_flow_call, schedule.text))
    if not schedule.kind.uses_a_model:
        return schedule
    use, name = _USE.fullmatch(schedule.text.strip()), schedule.options.saved
    if not use and not (name and before and name != before.options.saved):
        return schedule
    name = use[1].lower() if use else name
    return _with(schedule, saved=name).but(text=text_of(await database.read(saved_prompts.everything), name))


def unlinked(schedule: Schedule) -> Schedule:
    return _with(schedule, saved="", flow=None)


def text_of(kept: dict[str, str], name: str) -> str:
    if name not in kept:
        there = f"There are {', '.join(list(kept)[:20])}." if kept else "Save one with `prompts save NAME: TEXT`."
        raise BadInput(f"There is no saved prompt called “{name[:40]}”. {there}")
    return kept[name]


def flow_called(connection: Connection, reference: str) -> Version:
    """`NAME`, or `NAME@VERSION`."""
    name, _, version = reference.lower().partition("@")
    if (not version or (version.isdecimal() and len(version) < 10)) and (
        found := flows.get(connection, name, int(version) if version else None)
    ):
        return found
    names = ", ".join(
        f"{one}@{newest}" if version else one for one, newest in list(flows.newest(connection).items())[:20]
    )
    raise BadInput(
        f"There is no flow called “{reference[:50]}”. " + (f"There are {names}." if names else "See `flows`.")
    )


def pins_a_version(text: str) -> bool:
    return bool((call := _CALL.match(text)) and call[2])


def call_of(flow: Flow, version: int, text: str) -> FlowCall:
    reference, arguments = _parts(text)
    if reference.lower().partition("@")[0] != flow.name:
        raise BadInput(f"Its text must start with the name of its flow, {flow.name}.")
    return FlowCall(flow=flow, version=version, values=bind(flow, read_arguments(arguments.strip())))


def _flow_call(connection: Connection, text: str) -> FlowCall:
    kept = flow_called(connection, _parts(text)[0])
    return call_of(read_flow(kept.source).flow, kept.version, text)


def _parts(text: str) -> tuple[str, str]:
    return (call[1], call[3]) if (call := _CALL.match(text)) else (text, "")


def _with(schedule: Schedule, **options: object) -> Schedule:
    return schedule.but(options_json=schedule.options.model_copy(update=options).dumps())
