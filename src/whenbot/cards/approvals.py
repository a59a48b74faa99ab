"""What an owner is asked while a run waits, and told once they have answered."""

import json
import re
from datetime import datetime

from whenbot.cards import wording
from whenbot.cards.actions import Answer
from whenbot.cards.answers import remark_card
from whenbot.platforms.cards import Card
from whenbot.platforms.posts import Post
from whenbot.schedules.decisions import RESULT, Decision
from whenbot.schedules.late import write_length
from whenbot.store.options import Step
from whenbot.store.records import Approval

_LABELS = {Decision.APPROVE: "Approve", Decision.DENY: "Deny", Decision.LATER: "Give me more time"}
# What could close the code block, pass for markup or not be seen at all.
_MISLEADING = re.compile(r"[`<>]|[^ -~\n]")


def exactly(step: Step) -> str:
    """JSON that reads as it will be used."""

    def escaped(match: re.Match[str]) -> str:
        character = match[0]
        if character in "`<>":
            return f"\\u{ord(character):04x}"
        return character if character.isprintable() else json.dumps(character)[1:-1]

    return _MISLEADING.sub(escaped, json.dumps(step.arguments, indent=2, ensure_ascii=False))


def question_post(id: str, who: str, asked: Step | str, wait: int) -> Post:
    buttons = tuple(Answer(id, position).button(_LABELS[one]) for position, one in enumerate(Decision))
    footer = f"Unless you approve within {write_length(wait)}, it is skipped"
    if isinstance(asked, Step):
        text = f"{who} wants to use {asked.tool}, with exactly these arguments:\n```\n{exactly(asked)}\n```"
        return Post(text, footer=footer, buttons=buttons)
    return Post(asked, markdown=True, footer=f"{who} is holding this · {footer}", buttons=buttons)


def decided_card(approval: Approval, now: datetime) -> Card:
    if approval.answer is None:
        return remark_card(f"All right. You have {wording.duration(approval.deadline - now)} to answer it.")
    approved = approval.answer == Decision.APPROVE
    if approval.subject == RESULT:
        return remark_card("Approved. The result is on its way." if approved else "Denied. The result is not posted.")
    step = Step.model_validate(json.loads(approval.details_json)["step"])
    news = (
        f"Approved. The run goes on with `{step.tool}`:" if approved else f"Denied. It goes on without `{step.tool}`:"
    )
    return remark_card(news, exactly(step))
