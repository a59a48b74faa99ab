"""The cards that ask someone to take over schedules, and say what came of it."""

from dataclasses import replace
from datetime import datetime

from whenbot.cards import wording
from whenbot.cards.actions import Answer
from whenbot.cards.finding import left_lines, tally_card
from whenbot.cards.lists import schedule_line
from whenbot.cards.schedule import draft_card
from whenbot.platforms.cards import Card, Line
from whenbot.platforms.mentions import Mention, Mentioned
from whenbot.schedules.drafts import Draft
from whenbot.schedules.rights import Act
from whenbot.schedules.transfers import Handover, Prospect
from whenbot.schedules.views import View

_SHOWN = 4


def offer_card(prospect: Prospect, question: str, now: datetime) -> Card:
    """For the heir."""
    offer, count = prospect.offer, len(prospect.schedules)
    asked = offer.giver != offer.heir
    if not count:
        return Card("There is nothing to transfer", lines=tuple(left_lines(prospect.tally, "I would leave")))
    if offer.in_full:
        (one,) = prospect.schedules
        what, card = one.id, draft_card(Draft(Act.EDIT, one.but(reason="")), question, now)
    else:
        lines = [schedule_line(View(one), now) for one in prospect.schedules[:_SHOWN]]
        lines += [(f"and {count - _SHOWN:,} more.",)] if count > _SHOWN else []
        lines += [] if asked else left_lines(prospect.tally, "I would leave")
        what, card = wording.plural(count, "schedule"), Card(lines=tuple(lines))
    terms = f"{'It' if count == 1 else 'They'} would go out in your name, and with your rights."
    if asked:
        terms = f"{wording.shorten(prospect.giver_name, 40)} asks you to. {terms}"
    return replace(
        card,
        title=f"Take over {what} from {wording.shorten(prospect.author_name or 'the operator', 40)}?",
        lines=(*card.lines, (terms,)),
        buttons=(Answer(question, 0).button("Take over"), Answer(question, 1).button("Never mind")),
    )


def offered_card(prospect: Prospect) -> Card:
    """For the giver."""
    heir, count = Mention(Mentioned.PERSON, prospect.offer.heir), wording.plural(len(prospect.schedules), "schedule")
    line = ("I have asked ", heir, f" by DM to take over {count}. They have a day to agree, and I'll tell you.")
    return Card(lines=(line, *left_lines(prospect.tally, "I left")))


def handover_card(handover: Handover, heir: str) -> Card:
    lines: list[Line] = [("The author is now ", Mention(Mentioned.PERSON, heir), ".")] if handover.tally.done else []
    if count := len(handover.restarted):
        lines.append((f"I resumed {count:,} that had been paused for want of an author.",))
    return tally_card("Transferred", handover.tally, *lines)
