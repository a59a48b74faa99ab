"""The version of a flow that a row carries with it."""

from functools import lru_cache

from whenbot.config.errors import BadInput
from whenbot.schedules import rights, saved
from whenbot.schedules.actors import Actor
from whenbot.schedules.checks import Checks
from whenbot.schedules.exchange.rows import Row
from whenbot.schedules.flows import read_flow
from whenbot.store import flows
from whenbot.store.options import FlowCall
from whenbot.store.states import Kind

_read = lru_cache(maxsize=64)(read_flow)


async def pinned(checks: Checks, actor: Actor, kind: Kind, row: Row) -> FlowCall:
    if kind is not Kind.FLOW:
        raise BadInput(f"A {kind} has no “flow”. Add “kind: flow”.")
    if not (written := row.flow_version or "1").isdecimal() or len(written) > 9:
        raise BadInput(f"“flow-version” is “{written[:80]}”, and must be a whole number.")
    try:
        document = _read(row.flow)
    except BadInput as error:
        raise BadInput(f"Its flow is not right, counting from the flow's own first line. {error}") from None
    flow, version = document.flow, int(written)
    if not actor.is_owner:
        kept = await checks.database.read(flows.get, flow.name, version)
        if not kept or _read(kept.source).flow != flow:
            rights.check_owner(actor, "bring in a flow that is not saved here")
    await checks.catalogue(document)
    return saved.call_of(flow, version, row.text)
