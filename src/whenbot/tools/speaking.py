"""Saying more than the result, or nothing at all."""

from pydantic import Field

from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach, called, find, listing
from whenbot.tools.tool import Arguments, Effect, Tool, ToolError

_TO_EACH = 3


class SendMessage(Arguments):
    """Send a message of its own, in Markdown, apart from your result."""

    to: str
    text: str = Field(min_length=1, max_length=8_000, pattern=r"\S")


class StayQuiet(Arguments):
    """End this run and post no result. Use it when there is nothing new or worth saying."""

    reason: str = Field(min_length=1, description="One short sentence, for the run's history.")


def send_message_tool(reach: Reach, journal: Journal) -> Tool:
    """The messages enter the outbox with the result, so a failed run sends none, and a retry repeats none."""

    async def send(asked: SendMessage) -> str:
        if (to := find(reach.recipients, asked.to)) is None:
            raise ToolError(f"You can message only {listing(reach.recipients)}.")
        if sum(one.id == to.id for one, _ in journal.messages) >= _TO_EACH:
            raise ToolError(f"A run can send {called(to)} {_TO_EACH} messages, and no more.")
        if (to, asked.text) not in journal.messages:
            journal.messages.append((to, asked.text))
        return f"It will be sent to {called(to)} when you finish."

    return Tool.of(
        "send_message", SendMessage, send, Effect.SENDS, more=f"You can message {listing(reach.recipients)}."
    )


def stay_quiet_tool(journal: Journal) -> Tool:
    async def stay_quiet(asked: StayQuiet) -> str:
        journal.quiet = " ".join(asked.reason.split())[:300] or "There was nothing to say."
        return "No result will be posted."

    return Tool.of("stay_quiet", StayQuiet, stay_quiet)
