"""What a person can be asked about a request, and the answers that they can give."""

from collections.abc import Sequence
from dataclasses import dataclass

from whenbot.cards import wording
from whenbot.chat.pending import Option
from whenbot.schedules.actors import Actor
from whenbot.schedules.watchers import feeds_in
from whenbot.store.records import Schedule
from whenbot.store.states import Kind
from whenbot.timing import Choice, Question, Request

SUBJECT = "pending"
NEVER_MIND = Option("Never mind")
_COMMON_ZONES = (
    *("America/Los_Angeles", "America/Denver", "America/Chicago", "America/New_York", "America/Sao_Paulo"),
    *("Europe/London", "Europe/Berlin", "Asia/Kolkata", "Asia/Singapore", "Australia/Sydney"),
)


@dataclass(frozen=True)
class Ask:
    prompt: str
    options: tuple[Option, ...]
    subject: str = SUBJECT  # of the stored question
    private: bool = False


WHICH_ZONE = Ask(
    "Which time zone are you in? I'll remember it, and then finish this request. "
    "If yours isn't here, tell me your city, as in `timezone Toronto`.",
    tuple(Option(zone.partition("/")[2].replace("_", " "), zone=zone) for zone in _COMMON_ZONES),
    subject="zone",
)


def options_for(choices: Sequence[Choice]) -> tuple[Option, ...]:
    return tuple(Option(choice.label, choice.answer) for choice in choices)


def which_time(question: Question) -> Ask:
    return Ask(question.prompt, options_for(question.choices))


def which_kind(actor: Actor, request: Request) -> Ask:
    words = wording.shorten(request.text, 200).replace("`", "'")
    as_message = Option("Send these words", kind=Kind.MESSAGE)
    if actor.uses_agents:
        watch = Option("Run it only on new items", kind=Kind.PROMPT, only_news=True)
        on_news = (watch,) if request.rule.repeats and feeds_in(request.text) else ()
        options = (as_message, Option("Run as a prompt", kind=Kind.PROMPT), *on_news, NEVER_MIND)
        return Ask(f"Shall I send “{words}” word for word, or give it to the AI agent as an instruction?", options)
    question = f"Shall I send “{words}” word for word? Only an owner can have the AI agent act on it."
    return Ask(question, (as_message, NEVER_MIND))


def whether_a_change(to: Schedule) -> Ask:
    question = f"Is that a change to {to.id}, “{wording.gist(to)}”? If not, ask me again in full."
    return Ask(question, (Option("Yes, change it"), NEVER_MIND), private=True)


def whether_memory(agent: str) -> Ask:
    question = f"A routine needs memory, and the agent {agent} has it off. Shall I switch it on?"
    return Ask(question, (Option("Switch memory on", memory_of=agent), NEVER_MIND))


def whether_meant(doubt: str) -> Ask:
    """The doubt may name a private channel."""
    return Ask(
        f"{doubt} Is that what you want?", (Option("Yes, schedule it", confirmed=True), NEVER_MIND), private=True
    )
