"""The cards of a person's home."""

from collections.abc import Sequence
from datetime import datetime

from whenbot.cards import wording
from whenbot.cards.actions import OnSchedule, OpenForm, Say
from whenbot.cards.answers import prose
from whenbot.cards.lists import schedule_line, undelivered_line
from whenbot.platforms.cards import Button, Card, Code, Line
from whenbot.schedules.overview import Attention, Coming
from whenbot.schedules.rights import Act
from whenbot.schedules.views import View
from whenbot.store.records import Schedule
from whenbot.store.states import Status

SCHEDULES, COMING, TROUBLED = 8, 15, 5  # that are shown


def welcome_card(total: int) -> Card:
    how = "Or tell me in Messages: `remind me tomorrow at 9am to call home`."
    news = f"You have {wording.plural(total, 'schedule')}." if total else "You have nothing scheduled yet."
    buttons = (OpenForm().button(), Say("settings").button("My settings"), Say("help").button("Help"))
    return Card("Whenbot", lines=(prose(f"{news} {how}"),), buttons=buttons)


def home_buttons(attention: Attention, for_owner: bool) -> tuple[Button, ...]:
    """By which a list leads to the rest of the home."""
    words = {"attention": "Needs attention"} if attention.views else {}
    words |= {"week": "Next 7 days"} | ({"routines": "Routines", "tasks": "Tasks"} if for_owner else {})
    return (*(Say(word).button(label) for word, label in words.items()), OpenForm().button())


def week_card(coming: Sequence[Coming], now: datetime) -> Card:
    lines = [_coming_line(one, now) for one in coming[:COMING]] or [("Nothing of yours is due.",)]
    return Card("The next seven days", lines=(*lines, *([("And more after those.",)] if coming[COMING:] else [])))


def attention_card(attention: Attention) -> Card:
    lines = [_trouble_line(view) for view in attention.views]
    lines += [prose("And more, which `list paused` and `report` show.")] if attention.more else []
    lines += map(undelivered_line, attention.undelivered)
    buttons = tuple(OnSchedule(Act.VIEW, one.schedule.id).button(f"Show {one.schedule.id}") for one in attention.views)
    return Card("Needs attention", lines=tuple(lines) or (("Nothing does.",),), buttons=buttons)


def own_cards(soonest: Sequence[Schedule], total: int, now: datetime) -> list[Card]:
    cards = []
    for position, one in enumerate(soonest[:SCHEDULES]):
        switch = OnSchedule(Act.PAUSE if one.status is Status.ACTIVE else Act.RESUME, one.id)
        buttons = (OnSchedule(Act.VIEW, one.id).button(), switch.button(), OpenForm(one.id).button())
        cards.append(Card("" if position else "My schedules", lines=(schedule_line(View(one), now),), buttons=buttons))
    if total > SCHEDULES:
        cards.append(Card(lines=((f"And {total - SCHEDULES:,} more.",),), buttons=(Say("list").button("List them"),)))
    return cards


def _coming_line(coming: Coming, now: datetime) -> Line:
    one = coming.schedule
    often = f", and {wording.shorten(one.rule.describe(), 40)}" if coming.often else ""
    where = wording.places(one.each or one.targets, one.platform, 1)
    return (wording.moment(coming.at, one, now), f"{often} · “{wording.gist(one, 40)}” → ", *where)


def _trouble_line(view: View) -> Line:
    one = view.schedule
    if not view.readable:
        state = "is paused" if one.reason else "is failing"
        return (Code(one.id), f" a private {one.kind} by {wording.author(one)} {state}.")
    why = f"is paused. {one.reason}" if one.reason else f"failed in its last {wording.plural(one.failures, 'run')}."
    return (Code(one.id), f" “{wording.gist(one, 40)}” {wording.shorten(why, 200)}")
