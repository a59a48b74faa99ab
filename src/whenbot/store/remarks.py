"""Queries on conversations: what was said, and which post of an agent's a message answers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, and_, func, insert, or_, select, update

from whenbot.platforms.posts import Address
from whenbot.store.records import Delivery, Remark, Run
from whenbot.store.tables import delivery, remark, run

_LATEST = 40


@dataclass(frozen=True)
class Talk:
    """A message for the agent, and where it was written."""

    conversation: str
    text: str
    workspace: str
    channel: str
    thread: str
    in_public: bool
    answer_at: Address
    message: str
    about: str = ""  # the run whose post it replies to
    seen: str = ""  # that post's text
    link: str = ""  # to the message

    def dumps(self) -> str:
        return _TALK.dump_json(self).decode()

    @staticmethod
    def of(run: Run) -> "Talk":
        return _TALK.validate_json(run.talk_json or "")


_TALK = TypeAdapter(Talk)


def add(connection: Connection, said: Remark) -> None:
    connection.execute(insert(remark), vars(said))


def before(connection: Connection, conversation: str, id: str, since: datetime) -> list[Remark]:
    """Oldest first: what came before the remark with this id, and the answers to that."""
    query = select(remark).filter_by(conversation=conversation, cleared=False)
    query = query.where(remark.c.at > since, or_(remark.c.by_bot, remark.c.id < id))
    return Remark.all_of(connection.execute(query.order_by(remark.c.id.desc()).limit(_LATEST)))[::-1]


def owners_replies(connection: Connection, run_ids: Collection[str]) -> list[Remark]:
    query = select(remark).filter_by(by_bot=False, by_owner=True, cleared=False).where(remark.c.about.in_(run_ids))
    return Remark.all_of(connection.execute(query.order_by(remark.c.id)))


def count_by(connection: Connection, platform: str, person: str, since: datetime) -> int:
    query = select(func.count()).select_from(remark).filter_by(platform=platform, person=person, by_bot=False)
    return connection.execute(query.where(remark.c.at > since)).scalar_one()


def clear(connection: Connection, platform: str, person: str, conversation: str | None) -> None:
    """The rows stay, without their text, so that clearing does not reset a rate limit."""
    query = update(remark).filter_by(platform=platform, person=person).values(cleared=True, text="")
    connection.execute(query.filter_by(conversation=conversation) if conversation else query)


def cleared_after(connection: Connection, conversation: str, id: str) -> bool:
    query = select(remark.c.id).filter_by(conversation=conversation, cleared=True).where(remark.c.id > id)
    return connection.execute(query.limit(1)).first() is not None


def replied_to(
    connection: Connection, platform: str, channel: str, person: str, posts: Sequence[str]
) -> tuple[Delivery, Run] | None:
    """`posts` are the ids that a message in `channel` may be answering, the nearest first."""
    for id in posts:
        is_it = or_(delivery.c.post_id == id, delivery.c.later_ids.contains(f" {id} "), delivery.c.thread == id)
        # A Discord thread is a channel with the id of the message that it hangs from.
        here = or_(delivery.c.channel.in_([channel, person]), delivery.c.post_id == channel)
        if found := _newest(connection, platform, and_(is_it, here)):
            return found
    return None


def latest_to(connection: Connection, platform: str, person: str, since: datetime) -> tuple[Delivery, Run] | None:
    """The last thing that a schedule's agent wrote in this person's DM."""
    theirs = and_(delivery.c.channel == person, delivery.c.finished_at > since, run.c.schedule_id.is_not(None))
    return _newest(connection, platform, theirs)


def _newest(connection: Connection, platform: str, which: ColumnElement[bool]) -> tuple[Delivery, Run] | None:
    posted = (delivery.c.platform == platform, delivery.c.answerable.is_not(None), delivery.c.post_id.is_not(None))
    query = select(delivery).join(run).where(*posted, which).order_by(delivery.c.id.desc()).limit(1)
    for one in Delivery.all_of(connection.execute(query)):
        return one, Run.all_of(connection.execute(select(run).filter_by(id=one.run_id)))[0]
    return None
