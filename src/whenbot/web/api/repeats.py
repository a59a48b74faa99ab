"""Does a request's work once, however often its `Idempotency-Key` comes."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Header, Response
from sqlalchemy import Connection

from whenbot.config.errors import WhenbotError
from whenbot.store import once
from whenbot.store.once import Done
from whenbot.web.problems import Code, Refused
from whenbot.web.site import Visit

Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        pattern=r"^[ -~]{1,255}$",
        description="Sent again with the same token within two days, it does no more and gives the first answer.",
    ),
]
# Takes a schedule's id and a run's. The work calls it inside its own transaction.
Keep = Callable[[Connection, str, str], None]


async def at_most_once(
    caller: Visit, key: str | None, request: object, response: Response, work: Callable[[Keep], Awaitable[object]]
) -> Done:
    database, asked, scoped, kept = caller.site.database, _digest(request), _digest([caller.held.digest, key]), []

    def keep(connection: Connection, schedule_id: str, run_id: str) -> None:
        kept.append(done := Done(asked, schedule_id, run_id))
        if key is not None:
            if once.get(connection, scoped):
                raise WhenbotError("Another request with this key came first.")
            once.add(connection, scoped, done, caller.now)

    async def earlier() -> Done | None:
        if key is None or (done := await database.read(once.get, scoped)) is None:
            return None
        if done.request != asked:
            raise Refused(Code.KEY_REUSED, "That Idempotency-Key was used for another request. Choose a new one.")
        response.headers["Idempotent-Replayed"] = "true"
        return done

    if done := await earlier():
        return done
    try:
        await work(keep)
    except WhenbotError:
        # Its twin may have got in first, and be the very reason for the refusal.
        if done := await earlier():
            return done
        raise
    return kept[-1]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
