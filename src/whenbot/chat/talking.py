"""Decides what a mention or DM is: something that the grammar reads, a reply to a result, or talk for the agent."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from whenbot.cards import notices, wording
from whenbot.cards.answers import remark_card
from whenbot.chat.commands import Commands, is_command
from whenbot.chat.pending import Pending
from whenbot.chat.subjects import Subject, subject_of
from whenbot.chat.visit import Unread, Visit
from whenbot.config.errors import BadInput, NotAllowed
from whenbot.config.settings import Settings
from whenbot.platforms.events import Reply, Typed
from whenbot.platforms.posts import Address
from whenbot.schedules import limits, rights
from whenbot.schedules.actors import Actor, whom_to_tell
from whenbot.store import deliveries, remarks, turns, workspaces
from whenbot.store.columns import new_id
from whenbot.store.database import Database
from whenbot.store.options import Replies
from whenbot.store.records import Kind, Remark, Trigger
from whenbot.store.remarks import Talk
from whenbot.timing import is_talk, opens_with_verb


@dataclass(frozen=True)
class Talking:
    database: Database
    settings: Settings
    commands: Commands

    async def answer(self, visit: Visit, event: Typed, at: Address, pending: Pending) -> Reply | None:
        actor, text = visit.actor, pending.text
        conversation = f"{actor.platform}:{at.id}:{at.thread}:{actor.id}"
        if text.lower() in ("/clear", "clear"):
            await self.database.write(_clear, actor, conversation, visit.now)
            return Reply(remark_card("All right, I have forgotten this conversation."))
        subject, may_talk = await self.database.read(self._look_up, actor, event, conversation, visit.now)
        if subject.policy is not Replies.ANSWERED:
            reply = await self._plain_request(visit, pending)
        elif may_talk and (event.addressed or subject.replying):
            visit.replying = subject.replying
            reply = await self._by_grammar(visit, pending)
        else:
            return await self._without_agent(visit, pending, subject) if event.addressed else None
        if reply or subject.policy is Replies.IGNORED:
            return reply
        where = actor.workspace, actor.channel, actor.thread, actor.in_public, at, event.message
        talk = Talk(conversation, limits.UNSENDABLE.sub("", text), *where, subject.run_id, subject.seen)
        await self.database.change(self._take, actor, talk, subject, visit.now)
        if subject.schedule and subject.policy is Replies.PASSED:
            return Reply(remark_card(f"I have passed that on to {wording.author(subject.schedule)}."))
        return None

    async def _plain_request(self, visit: Visit, pending: Pending) -> Reply | None:
        """Among answers to a quiz, "show" or "at 5pm" is an answer."""
        if opens_with_verb(pending.text):
            return await self.commands.answer(visit, pending)
        with suppress(BadInput, NotAllowed):
            return await self.commands.answer(visit, pending) if is_command(pending.text) else None
        return None

    async def _by_grammar(self, visit: Visit, pending: Pending) -> Reply | None:
        with suppress(Unread):
            if is_command(pending.text) or not is_talk(pending.text):
                return await self.commands.answer(visit, pending)
        return None

    async def _without_agent(self, visit: Visit, pending: Pending, subject: Subject) -> Reply:
        try:
            return await self.commands.answer(visit, pending)
        except Unread:
            if subject.replying and not opens_with_verb(pending.text):
                rights.check_owner(visit.actor, "ask the agent about that")
            raise

    def _look_up(
        self, connection: Connection, actor: Actor, event: Typed, conversation: str, now: datetime
    ) -> tuple[Subject, bool]:
        subject = subject_of(connection, actor, event, conversation, now)
        # A Discord DM belongs to no server, but a result there is from one.
        of = subject.schedule
        workspace = of.workspace if of and of.platform == actor.platform else actor.workspace
        agent = self.settings.definitions.agent("default")
        allowed = actor.is_owner or workspaces.members_converse(connection, actor.platform, workspace)
        return subject, allowed and bool(agent.model or self.settings.model or (of and actor.is_owner))

    def _take(self, connection: Connection, actor: Actor, talk: Talk, subject: Subject, now: datetime) -> None:
        said = remarks.count_by(connection, actor.platform, actor.id, now - timedelta(hours=1))
        if said >= limits.REMARKS_AN_HOUR and not actor.is_owner:
            raise BadInput(
                f"I can take {limits.REMARKS_AN_HOUR} messages like that from you in an hour, so I have left this one. "
                "What `help` lists still works."
            )
        if (of := subject.schedule) and subject.policy is Replies.PASSED:
            if (owner := whom_to_tell(self.settings, of)) is None:
                raise BadInput("There is nobody that I can pass that on to.")
            deliveries.tell(
                connection, of.platform, of.workspace, owner, notices.passed_on(of, actor.name, talk.text), now
            )
            remarks.add(connection, _remark(new_id(), actor, "", "", "", now))
            return
        whose = {"person": actor.id, "lane": talk.conversation, "talk_json": talk.dumps()}
        id = turns.queue(connection, actor.platform, Kind.PROMPT, Trigger.CONVERSATION, now, **whose)
        remarks.add(connection, _remark(id, actor, talk.conversation, talk.text, talk.about * subject.carried, now))


def _clear(connection: Connection, actor: Actor, conversation: str, now: datetime) -> None:
    # The marker says that what came before it, a result included, is no longer the subject.
    remarks.add(connection, _remark(new_id(), actor, conversation, "", "", now))
    remarks.clear(connection, conversation)


def _remark(id: str, actor: Actor, conversation: str, text: str, about: str, now: datetime) -> Remark:
    whose: dict[str, Any] = {"platform": actor.platform, "person": actor.id, "by_owner": actor.is_owner}
    return Remark(id=id, conversation=conversation, **whose, by_bot=False, about=about, text=text, at=now)
