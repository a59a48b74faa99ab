"""Asks the platform whether a schedule's author, and the bot, may do what it says."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from whenbot.config.errors import BadInput, NotAllowed, WhenbotError, concerning
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.directory import Access, Channel, Role, personal_workspace
from whenbot.platforms.mentions import CODE, Mention, Mentioned, mentions_in, pieces
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules import rights
from whenbot.schedules.actors import OPERATOR, Actor, identify
from whenbot.store.database import Database
from whenbot.store.records import EACH_PERSON, Place, Schedule
from whenbot.store.states import Kind

_PLAIN_NAME = re.compile(rf"{CODE}|(?<!\S)(?P<name>@[^\W\d][\w-]{{1,40}})")


def wanted_pings(schedule: Schedule) -> list[Mention]:
    return [mention for mention in mentions_in(_may_ping(schedule)) if mention.kind is not Mentioned.CHANNEL]


def plain_name(schedule: Schedule) -> str:
    """An @name that was typed out, and so is no mention."""
    texts = (piece for piece in pieces(_may_ping(schedule)) if isinstance(piece, str))
    return next((match["name"] for text in texts for match in _PLAIN_NAME.finditer(text) if match["name"]), "")


def _may_ping(schedule: Schedule) -> str:
    if all(target.is_person for target in schedule.targets):
        return ""
    return schedule.text if schedule.kind is Kind.MESSAGE and schedule.text else schedule.extras.above


async def vet(adapters: Mapping[str, Adapter], author: Actor, schedule: Schedule, now: datetime) -> Schedule:
    """The schedule with its places resolved and its facts fresh. Raises what stands in its way."""
    vetting = _Vetting(adapters[author.platform], author, schedule.workspace, prepare=True)
    # Only now, since later one person's leaving must not stop it for the others.
    recipients = [await vetting.member(one, schedule.origin) for one in schedule.recipients]
    each = [await vetting.member(one, schedule.origin) for one in schedule.each]
    targets = [one if one.platform == author.platform else await _abroad(adapters, one) for one in schedule.targets]
    return await vetting.check(
        schedule.but(targets=tuple(targets), recipients=tuple(recipients), each=tuple(each)), now
    )


async def _abroad(adapters: Mapping[str, Adapter], target: Place) -> Place:
    """An owner has no account there, and may post wherever the bot can."""
    if target.platform not in adapters:
        raise BadInput(f"I am not connected to {target.platform.title()}, so I can't post there.")
    with concerning("to"):
        return await _Vetting(adapters[target.platform], OPERATOR, "", prepare=True).target(target, "", [])


async def vet_again(
    adapter: Adapter, database: Database, settings: Settings, schedule: Schedule, now: datetime, prepare: bool = True
) -> Schedule:
    """The same for a saved schedule, whose author may be gone. `prepare` checks the bot's own access too."""
    workspace, found = (schedule.workspace, {}) if schedule.workspace else await _locate(adapter, schedule.targets[0])
    located = schedule.but(workspace=workspace)
    author = await author_of(adapter, database, settings, located)
    check_author(author, schedule)
    return await _Vetting(adapter, author, workspace_to_search(located), prepare, found).check(located, now)


async def author_of(adapter: Adapter, database: Database, settings: Settings, schedule: Schedule) -> Actor:
    where = workspace_to_search(schedule)
    return await identify(adapter, database, settings, where, schedule.author) if schedule.author else OPERATOR


def check_author(author: Actor, schedule: Schedule) -> None:
    if author.role is Role.OUTSIDER:
        raise NotAllowed(rights.AUTHOR_LEFT)
    if author.is_blocked:
        raise NotAllowed(rights.AUTHOR_BLOCKED)
    if rights.takes_an_owner(author, schedule) and not author.is_owner:
        raise NotAllowed(rights.NO_LONGER_OWNER)


async def vet_places(adapter: Adapter, author: Actor, schedule: Schedule, now: datetime) -> Schedule:
    """The rest of `vet_again`, for an author who has been checked. The bot's own access is left aside."""
    return await _Vetting(adapter, author, workspace_to_search(schedule), prepare=False).check(schedule, now)


def what_is_vetted(one: Schedule) -> Hashable:
    """Schedules that are alike in this get the same answer, so one check does for all."""
    whose = one.platform, one.workspace, one.author, one.origin, one.uses_tools
    return *whose, one.targets, one.sources, one.recipients, one.each, *wanted_pings(one)


def workspace_to_search(schedule: Schedule) -> str:
    """A DM that was imported on Discord belongs to no server, so its people and roles are looked for anywhere."""
    imported_dm = not schedule.origin and schedule.workspace.startswith(personal_workspace(""))
    return "" if imported_dm else schedule.workspace


async def readable_of(adapter: Adapter, actor: Actor, named: tuple[Place, ...]) -> tuple[Place, ...]:
    """Those that this person and the bot can both read."""
    vetting, found = _Vetting(adapter, actor, actor.workspace, prepare=True), []
    for source in named:
        try:
            found.append(await vetting.source(source))
        except WhenbotError as error:
            if isinstance(error, PlatformError) and error.fault is not Fault.TARGET:
                raise
    return tuple(dict.fromkeys(found))


async def _locate(adapter: Adapter, target: Place) -> tuple[str, dict[str, Channel | None]]:
    """The workspace of an imported target, and the channel that was looked up to learn it."""
    if not target.is_person:
        channel = await adapter.channel("", target.id)
        if channel is None:
            raise _not_found(target)
        return channel.workspace, {target.id: channel}
    person = await adapter.person("", target.id)
    return (person and person.workspace) or personal_workspace(target.id), {}


@dataclass
class _Vetting:
    adapter: Adapter
    author: Actor
    workspace: str
    prepare: bool
    found: dict[str, Channel | None] = field(default_factory=dict)
    needs_owner: bool = False
    pings: tuple[str, ...] | None = None  # those allowed in every channel so far

    async def check(self, schedule: Schedule, now: datetime) -> Schedule:
        origin, mentions, here = schedule.origin, wanted_pings(schedule), self.adapter.platform
        targets = []
        for one in schedule.targets:
            with concerning("people" if one.is_person else "to"):
                targets.append(await self.target(one, origin, mentions) if one.platform == here else one)
        recipients = [one if one.is_person else await self.target(one, origin, []) for one in schedule.recipients]
        with concerning("text"):
            sources = {source.id: source for source in [await self.source(source) for source in schedule.sources]}
        return schedule.but(
            targets=tuple(dict.fromkeys(targets)),
            recipients=tuple(dict.fromkeys(recipients)),
            sources=tuple(sources.values()),
            author_name=self.author.name,
            pings=self.pings or (),
            needs_owner=self.needs_owner or rights.takes_an_owner(self.author, schedule),
            checked_at=now,
        )

    async def member(self, one: Place, origin: str) -> Place:
        if one.is_group:
            await self.adapter.members(self.workspace, one.id)
        return await self._person(one.id, origin) if one.is_person else one

    async def target(self, target: Place, origin: str, mentions: list[Mention]) -> Place:
        if target.is_person:
            return await self._person(target.id, origin)
        channel = await self._channel(target.id)
        if channel is None and target.id == origin:
            raise BadInput("I can't post in this conversation. Invite me if it is a channel, or use `remind me`.")
        if channel is None:
            raise _not_found(target)
        if channel.dm_with:
            return await self._person(channel.dm_with, origin)
        access = await self._access(channel, mentions)
        if not access.reads:
            raise _not_found(target)
        self.needs_owner |= rights.check_channel(self.author, channel, access)
        pings = rights.allowed_pings(self.author, access, mentions)
        self.pings = pings if self.pings is None else tuple(token for token in pings if token in self.pings)
        if self.prepare:
            await self.adapter.prepare_to_post(channel)
        return self._place(channel, channel.thread or target.thread)

    async def _person(self, id: str, origin: str) -> Place:
        person = await self.adapter.person(self.workspace, id)
        if person is None:
            raise BadInput("I can't find that person in this workspace. Choose someone who is in it.")
        role = self.author.standing
        # A Discord moderator is one only in certain channels.
        elsewhere = role is Role.GUEST and id != self.author.id and origin
        if elsewhere and (typed_in := await self._channel(origin)):
            role = (await self._access(typed_in, [])).role
        self.needs_owner |= rights.check_recipient(self.author, person, role)
        if self.prepare:
            await self.adapter.prepare_to_message(id)
        return Place(platform=self.adapter.platform, id=id, is_person=True, name=person.name)

    async def source(self, source: Place) -> Place:
        if source.is_person:
            rights.check_dm_source(self.author, source.id)
            return source if source.id == EACH_PERSON else await self._person(source.id, "")
        channel = await self._channel(source.id)
        if channel is None or not (await self._access(channel, [])).reads:
            raise BadInput(f"{_not_found(source)} If it isn't meant as a channel, put it in `backticks`.")
        if channel.dm_with:
            raise BadInput("This is a DM. Name a channel, like #support, or write “our conversation” to mean the DM.")
        if self.prepare:
            await self.adapter.prepare_to_read(channel)
        return self._place(channel)

    async def _channel(self, reference: str) -> Channel | None:
        if reference not in self.found:
            self.found[reference] = await self.adapter.channel(self.workspace, reference)
        if self.found[reference] is None and self.workspace == personal_workspace(self.author.id):
            raise BadInput("From a DM I can't tell which server you mean. Ask me in the server.")
        return self.found[reference]

    async def _access(self, channel: Channel, mentions: list[Mention]) -> Access:
        if self.author.is_operator:
            return Access(Role.OWNER, reads=True, posts=True, pings=frozenset(m.token for m in mentions))
        return await self.adapter.access(channel, self.author.id, mentions)

    def _place(self, channel: Channel, thread: str = "") -> Place:
        platform = self.adapter.platform
        return Place(platform=platform, id=channel.id, thread=thread, name=channel.name, private=channel.private)


def _not_found(place: Place) -> BadInput:
    # The same words whether or not it exists, so that a private channel's name is not given away.
    name = f"#{place.name}" if place.name else place.id if place.id.startswith("#") else "that channel"
    how = (
        "invite me there with /invite"
        if place.platform == "slack"
        else "invite me by giving my role View Channel there"
    )
    return BadInput(
        f"I can't find {name}. Check the name. If it is private, the author and I must both be in it: {how}."
    )
