"""Decides what a mention or DM is: something that the grammar reads, a reply to a result, or talk for the agent."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from whenbot.cards import notices, wording
from whenbot.cards.answers import remark_card
from whenbot.chat.commands import Commands
from whenbot.chat.corrections import Corrections
from whenbot.chat.pending import Pending
from whenbot.chat.reading import head_of
from whenbot.chat.subjects import Subject, subject_of
from whenbot.chat.visit import Unread, Visit
from whenbot.config.definitions import DEFAULT_AGENT
from whenbot.config.errors import BadInput
from whenbot.config.secrecy import UNSENDABLE
from whenbot.config.settings import Settings
from whenbot.platforms.events import Reply, Typed
from whenbot.platforms.posts import Address
from whenbot.schedules import limits, rights
from whenbot.schedules.actors import Actor, whom_to_tell
from whenbot.schedules.clauses import read_watcher
from whenbot.store import deliveries, remarks, turns, workspaces
from whenbot.store.columns import new_id
from whenbot.store.database import Database
from whenbot.store.options import Replies
from whenbot.store.records import Remark
from whenbot.store.remarks import Talk
from whenbot.store.states import Kind, Trigger
from whenbot.timing import is_talk, opens_with_verb

_NO_TALK = (
    "I can't hold a conversation with you here, since that takes a model and an owner's leave. "
    "`list` shows your schedules, `edit ID 10am` moves one, and `help` has the rest."
)


@dataclass(frozen=True)
class Talking:
    database: Database
    settings: Settings
    commands: Commands
    corrections: Corrections

    async def answer(self, visit: Visit, event: Typed, at: Address, pending: Pending) -> Reply | None:
        actor, text = visit.actor, pending.text
        conversation = _conversation(actor, at)
        if is_clear(text):
            return await self.clear(visit, conversation)
        subject, may_talk = await self.database.read(self._look_up, actor, event, conversation, visit.now)
        if event.addressed and not subject.replying and (reply := await self.corrections.answer(visit, pending)):
            return reply
        visit.replying = subject.replying or subject.anothers
        if subject.policy is not Replies.ANSWERED:
            reply = await self._plain_request(visit, pending, subject)
        elif may_talk and (event.addressed or subject.replying):
            reply = await self._by_grammar(visit, pending)
        else:
            return await self._without_agent(visit, pending) if event.addressed else None
        if reply or subject.policy is Replies.IGNORED:
            return reply
        where = actor.workspace, actor.channel, actor.thread, actor.in_public, at, event.message
        talk = Talk(conversation, UNSENDABLE.sub("", text), *where, subject.run_id, subject.seen, event.link)
        await self.database.change(self._take, actor, talk, subject, visit.now)
        if subject.schedule and subject.policy is Replies.PASSED:
            return Reply(remark_card(f"I have passed that on to {wording.author(subject.schedule)}."))
        return None

    async def clear(self, visit: Visit, conversation: str | None) -> Reply:
        """With no conversation, all of this person's."""
        await self.database.write(_clear, visit.actor, conversation, visit.now)
        return Reply(remark_card(f"All right, I have forgotten {'this' if conversation else 'every'} conversation."))

    async def _plain_request(self, visit: Visit, pending: Pending, subject: Subject) -> Reply | None:
        """What may have been meant for the bot is never passed to a person, nor dropped."""
        text = pending.text
        if subject.replying and not opens_with_verb(text):
            return None
        try:
            return await self.commands.answer(visit, pending)
        except Unread as refusal:
            if subject.replying:
                raise
            if self.commands.knows(text) or head_of(text).has_verb or "remind" in text.lower():
                raise BadInput(f"{refusal} If it was an answer to my post, reply to the post itself.") from None
        if subject.policy is Replies.IGNORED:
            raise BadInput("Replies to that post are not read. `help` shows what I can do for you.")
        return None

    async def _by_grammar(self, visit: Visit, pending: Pending) -> Reply | None:
        with suppress(Unread):
            if self.commands.knows(pending.text) or read_watcher(pending.text) or not is_talk(pending.text):
                return await self.commands.answer(visit, pending)
        return None

    async def _without_agent(self, visit: Visit, pending: Pending) -> Reply:
        replying, visit.replying = visit.replying, False
        try:
            return await self.commands.answer(visit, pending)
        except Unread:
            if replying and not opens_with_verb(pending.text):
                rights.check_agents(visit.actor, "ask the agent about that")
            if is_talk(pending.text):
                raise BadInput(_NO_TALK) from None
            raise

    def _look_up(
        self, connection: Connection, actor: Actor, event: Typed, conversation: str, now: datetime
    ) -> tuple[Subject, bool]:
        subject = subject_of(connection, actor, event, conversation, now)
        # A Discord DM belongs to no server, but a result there is from one.
        of = subject.schedule
        workspace = of.workspace if of and of.platform == actor.platform else actor.workspace
        agent = self.settings.definitions.agent(DEFAULT_AGENT)
        allowed = actor.uses_agents or workspaces.policy(connection, actor.platform, workspace).members_converse
        return subject, allowed and bool(agent.model or self.settings.model or (of and actor.uses_agents))

    def _take(self, connection: Connection, actor: Actor, talk: Talk, subject: Subject, now: datetime) -> None:
        said = remarks.count_by(connection, actor.platform, actor.id, now - timedelta(hours=1))
        if said >= limits.REMARKS_AN_HOUR and not actor.uses_agents:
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


def is_clear(text: str) -> bool:
    return text.lower() in ("/clear", "clear")


def _conversation(actor: Actor, at: Address) -> str:
    return f"{actor.platform}:{at.id}:{at.thread}:{actor.id}"


def _clear(connection: Connection, actor: Actor, conversation: str | None, now: datetime) -> None:
    # The marker says that what came before it, a result included, is no longer the subject.
    marked = conversation or _conversation(actor, Address(actor.id, is_person=True))
    remarks.add(connection, _remark(new_id(), actor, marked, "", "", now))
    remarks.clear(connection, actor.platform, actor.id, conversation)


def _remark(id: str, actor: Actor, conversation: str, text: str, about: str, now: datetime) -> Remark:
    whose: dict[str, Any] = {"platform": actor.platform, "person": actor.id, "by_owner": actor.is_owner}
    return Remark(id=id, conversation=conversation, **whose, by_bot=False, about=about, text=text, at=now)
