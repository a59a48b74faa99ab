"""The cards for schedules that were picked by a filter: finding them, and pausing or resuming them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from whenbot.cards import wording
from whenbot.cards.actions import Answer
from whenbot.cards.answers import prose
from whenbot.cards.lists import page_title, schedule_line
from whenbot.platforms.cards import Button, Card, Code, Line, Moment, Span, Strong
from whenbot.platforms.directory import Role
from whenbot.platforms.mentions import Mention, Mentioned
from whenbot.schedules.actors import Actor
from whenbot.schedules.bulk import NEVER_STARTED, THEIR_OWN_PAUSE, Plan
from whenbot.schedules.rights import Act
from whenbot.schedules.tally import Tally
from whenbot.schedules.views import Page
from whenbot.store.finding import Filter
from whenbot.store.states import LIVE, Status

ADMIN = "admin:"
# As many as fit on a card, with the longest names.
PAGE_SIZE = 7
_REASONS, _IDS = 4, 5


class AdminAct(StrEnum):
    LIST = auto()  # its subject is a stored filter, like the next one's
    AUDIT = auto()
    HISTORY = auto()  # its subject is a schedule, like the next one's
    TAKE = auto()


@dataclass(frozen=True)
class OnAdmin:
    act: AdminAct
    subject: str
    page: int = 1

    def button(self, label: str) -> Button:
        return Button(label, f"{ADMIN}{self.act}:{self.subject}:{self.page}")

    @staticmethod
    def read(action: str) -> "OnAdmin | None":
        match action.removeprefix(ADMIN).split(":"):
            case [act, subject, page] if act in tuple(AdminAct) and page.isdecimal():
                return OnAdmin(AdminAct(act), subject, max(1, int(page)))
        return None


def found_card(actor: Actor, page: Page, filter: Filter, now: datetime, kept: str = "") -> Card:
    """`kept` is the id under which the filter is stored, for its other pages."""
    lines = (scope_line(actor, filter), *(schedule_line(view, now) for view in page.views))
    turns = (("Previous", page.number - 1), ("Next", page.number + 1))
    buttons = tuple(OnAdmin(AdminAct.LIST, kept, n).button(label) for label, n in turns if 1 <= n <= page.pages)
    return Card(page_title(page), lines=lines, buttons=buttons)


def which_card(page: Page, now: datetime) -> Card:
    ids = [view.schedule.id for view in page.views]
    more: list[Line] = [prose("There are more. `search WORDS` finds them.")] if page.pages > 1 else []
    lines = (*(schedule_line(view, now) for view in page.views), *more)
    return Card("Which one?", lines=lines, buttons=tuple(OnAdmin(AdminAct.HISTORY, id).button(id) for id in ids))


def scope_line(actor: Actor, filter: Filter) -> Line:
    """Like "Paused prompts by @sam in #eng"."""
    mine = filter.author == actor.id or actor.role < Role.ADMIN
    statuses = "" if set(filter.statuses) in (set(LIVE), set(Status)) else " or ".join(filter.statuses)
    kinds = " and ".join(f"{kind}s" for kind in filter.kinds) or "schedules"
    line: list[Span] = [" ".join(one for one in ("Your" if mine and actor.id else "All", statuses, kinds) if one)]
    if filter.author and not mine:
        line += [" by ", Mention(Mentioned.PERSON, filter.author)]
    for n, id in enumerate(filter.place.split()):
        channel = id if id.startswith("#") else Mention(Mentioned.CHANNEL, id)
        line += [" to yourself"] if id == actor.id else [" or " if n else " in ", channel]
    if filter.words:
        line.append(f" with “{wording.shorten(' '.join(filter.words), 40)}”")
    if not (filter.author or filter.is_revealing or actor.is_operator):
        line.append(" in this workspace")
    if filter.is_revealing and not (mine or actor.is_operator):
        line.append(", of those that you can read")
    return (*line, ".")


def plan_card(actor: Actor, act: Act, plan: Plan, filter: Filter, untils: Sequence[Moment], question: str) -> Card:
    """With several `untils`, each has a button."""
    count = len(plan.tally.done)
    lines: list[Line] = [("Those that you just changed.",) if plan.narrowed else scope_line(actor, filter)]
    if not count:
        return Card(f"There is nothing to {act}", lines=(*lines, *left_lines(plan.tally, "I would leave")))
    if len(untils) == 1:
        lines.append(("They start again by themselves on ", untils[0], ", and what they missed is not sent."))
    if act is Act.RESUME:
        lines.append(("Each goes on from its next time, and what they missed is not sent.",))
    far_reaching = not (plan.narrowed or filter.place or filter.author == actor.id)
    if actor.role >= Role.ADMIN and not actor.is_operator and far_reaching:
        lines.append(("Other people's own reminders are left as they are.",))
    if plan.by_others:
        lines.append((f"Someone else paused {plan.by_others:,} of them.",))
    if plan.one_way:
        lines.append(
            prose(f"You could not resume {plan.one_way:,} of them yourself. Add `until Monday` to set an end.")
        )
    labels = [f"Pause until {one.text}" for one in untils] if len(untils) > 1 else [f"{act.title()} {count:,}"]
    buttons = tuple(Answer(question, n).button(label) for n, label in enumerate([*labels, "Never mind"]))
    lines += left_lines(plan.tally, "I would leave")
    return Card(f"{act.title()} {wording.plural(count, 'schedule')}?", lines=tuple(lines), buttons=buttons)


def tally_card(done: str, tally: Tally, *more: Line) -> Card:
    lines = (*more, *left_lines(tally, "I left"))
    return Card(f"{done} {wording.plural(len(tally.done), 'schedule')}", lines=lines)


def left_lines(tally: Tally, opening: str) -> Iterator[Line]:
    always_told = (THEIR_OWN_PAUSE, NEVER_STARTED)
    commonest = sorted(tally.left.items(), key=lambda pair: (pair[0] not in always_told, -len(pair[1])))
    for why, ids in commonest[:_REASONS]:
        named = wording.joined(map(Code, ids[:_IDS]))
        etc = ", …" if ids[_IDS:] else ""
        yield (Strong(f"{opening} {len(ids):,}"), " (", *named, f"{etc}): ", *prose(wording.shorten(why, 200)))
    if others := sum(len(ids) for _, ids in commonest[_REASONS:]):
        yield (Strong(f"{opening} {others:,} more"), ", for other reasons.")
