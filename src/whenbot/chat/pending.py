"""A request that waits for its author's answer to a question."""

from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import TypeAdapter

from whenbot.platforms.posts import File
from whenbot.schedules.actors import Actor
from whenbot.schedules.drafts import question_for
from whenbot.store.records import Approval
from whenbot.store.states import Kind


@dataclass(frozen=True)
class Pending:
    """The request as typed, and what its author has settled so far. It is read afresh after each answer."""

    text: str
    typed_at: datetime
    channel: str
    thread: str
    in_public: bool
    edits: str = ""  # a schedule's id, and the version of it that the author saw
    version: int = 0
    whole: bool = False  # the text is the request that made that schedule, read again for its time
    answers: tuple[str, ...] = ()  # about the time
    kind: Kind | None = None
    confirmed: bool = False
    only_news: bool = False
    exact: str = ""  # the words of a reminder to its author; `text` is then only its time
    files: tuple[File, ...] = ()
    news: str = ""  # its card's title

    def after(self, option: "Option") -> "Pending":
        return replace(
            self,
            answers=(*self.answers, option.answer) if option.answer else self.answers,
            kind=option.kind or self.kind,
            confirmed=option.confirmed,
            only_news=option.only_news or self.only_news,
        )


@dataclass(frozen=True)
class Option:
    """One button. With nothing but a label, it drops the request."""

    label: str
    answer: str = ""
    kind: Kind | None = None
    confirmed: bool = False
    only_news: bool = False  # of the sites that it names
    zone: str = ""
    memory_of: str = ""  # an agent, whose memory it switches on


_DETAILS = TypeAdapter(tuple[Pending, tuple[Option, ...]])


def to_approval(actor: Actor, subject: str, pending: Pending, options: tuple[Option, ...], now: datetime) -> Approval:
    return question_for(actor, subject, _DETAILS.dump_json((pending, options)), now)


def from_approval(approval: Approval) -> tuple[Pending, tuple[Option, ...]]:
    return _DETAILS.validate_json(approval.details_json)
