"""How a person shows the dashboard or the API who they are. A pass gives no rights: those are asked for each time."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.config.errors import BadInput, NotAllowed, WhenbotError
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Person
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import limits, rights, trail
from whenbot.schedules.actors import OPERATOR, Actor, Agency, actor_for
from whenbot.store import passes
from whenbot.store.database import Database
from whenbot.store.records import Pass
from whenbot.store.states import Deed, PassKind

LINK_LASTS, SESSION_LASTS = timedelta(minutes=10), timedelta(days=7)
_LASTS = {PassKind.LINK: LINK_LASTS, PassKind.SESSION: SESSION_LASTS}
_MOST_TOKENS = 20


class NotSignedIn(WhenbotError):
    """The pass is missing, used up, out of date or revoked."""


@dataclass(frozen=True)
class Passes:
    database: Database
    settings: Settings
    adapters: Mapping[str, Adapter]

    async def link(self, actor: Actor, now: datetime) -> str:
        if self.settings.site is None:
            raise BadInput("The dashboard is switched off. Whoever runs the bot can set WHENBOT_WEB.")
        secret = await self.database.write(_issue, PassKind.LINK, _holder(actor), actor.name, now)
        return f"{self.settings.site}/signin/{secret}"

    async def sign_in(self, link: str, now: datetime) -> str:
        """Uses the link up, and gives a session's secret."""

        def exchange(connection: Connection) -> str:
            used = _valid(connection, PassKind.LINK, link, now)
            passes.remove(connection, used.digest)
            return _issue(connection, PassKind.SESSION, (used.platform, used.workspace, used.person), used.name, now)

        return await self.database.write(exchange)

    async def sign_out(self, session: str) -> None:
        await self.database.write(passes.remove, _digest(session))

    async def find(self, kind: PassKind, secret: str, now: datetime) -> Pass:
        return await self.database.read(_valid, kind, secret, now)

    async def actor_of(self, held: Pass, look_up: Callable[[Adapter, str, str], Awaitable[Person | None]]) -> Actor:
        """As their platform knows them now."""
        if not held.person:
            return OPERATOR
        if (adapter := self.adapters.get(held.platform)) is None:
            raise PlatformError(
                Fault.RETRY, f"I am not connected to {held.platform.title()}, so I can't check who you are."
            )
        person = await look_up(adapter, held.workspace, held.person)
        actor = await actor_for(person, self.database, self.settings, held.platform, held.workspace, held.person)
        rights.admit(actor)
        return actor

    async def new_token(self, actor: Actor, name: str, now: datetime) -> str:
        def issue(connection: Connection) -> str:
            if len(passes.held(connection, PassKind.TOKEN, (actor.platform, actor.id))) >= _MOST_TOKENS:
                raise BadInput(f"You have {_MOST_TOKENS} tokens, which is the limit. Revoke one first.")
            trail.note(connection, actor, Deed.SET, actor, now, "made an API token")
            return _issue(connection, PassKind.TOKEN, holder, name, now)

        holder, name = _holder(actor), name.strip()
        limits.check_name(name)
        if not name:
            raise BadInput("Give the token a name that says what uses it.", about="name")
        return await self.database.write(issue)

    async def tokens(self, actor: Actor) -> list[Pass]:
        """Their own; for the operator, everybody's."""
        rights.admit(actor)
        holder = None if actor.is_operator else (actor.platform, actor.id)
        return await self.database.read(passes.held, PassKind.TOKEN, holder)

    async def revoke(self, actor: Actor, id: str, now: datetime) -> Pass:
        def remove(connection: Connection, token: Pass) -> None:
            passes.remove(connection, token.digest)
            trail.note(connection, actor, Deed.SET, actor, now, "revoked an API token")

        if (token := next((one for one in await self.tokens(actor) if one.id == id), None)) is None:
            raise BadInput(f"There is no token with the id “{id[:40]}”.")
        await self.database.write(remove, token)
        return token


def _holder(actor: Actor) -> tuple[str, str, str]:
    rights.admit(actor)
    if actor.agency is not Agency.PERSON:
        raise NotAllowed("Only a person can sign in.")
    return actor.platform, actor.workspace, actor.id


def _issue(connection: Connection, kind: PassKind, holder: tuple[str, str, str], name: str, now: datetime) -> str:
    secret = ("wb_" if kind is PassKind.TOKEN else "") + secrets.token_urlsafe(32)
    (platform, workspace, person), lasts = holder, _LASTS.get(kind)
    passes.add(
        connection,
        Pass(
            digest=_digest(secret),
            kind=kind,
            platform=platform,
            workspace=workspace,
            person=person,
            name=name,
            created_at=now,
            expires_at=now + lasts if lasts else None,
        ),
    )
    return secret


def _valid(connection: Connection, kind: PassKind, secret: str, now: datetime) -> Pass:
    if (found := passes.get(connection, kind, _digest(secret), now)) is None:
        raise NotSignedIn(f"That {kind} is not valid. It may have been used up, run out or been revoked.")
    return found


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
