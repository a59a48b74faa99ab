"""The card of one schedule."""

from collections.abc import Iterator
from datetime import datetime

from whenbot.cards import wording
from whenbot.cards.actions import Answer, OnSchedule, OpenForm, Skip
from whenbot.cards.answers import prose
from whenbot.platforms.cards import Button, Card, Code, Line, Strong
from whenbot.platforms.mentions import Mention, Mentioned, pieces
from whenbot.schedules import late, routines, shaping
from whenbot.schedules.budgets import Month
from whenbot.schedules.clauses import write_clauses, write_gate
from whenbot.schedules.drafts import Draft
from whenbot.schedules.rights import STOPPING, Act
from whenbot.schedules.transitions import ON_TRIAL
from whenbot.schedules.vetting import plain_name, wanted_pings
from whenbot.schedules.views import View
from whenbot.store.options import Watch
from whenbot.store.records import Schedule
from whenbot.store.states import LIVE, GateAnswer, Kind, Status

_QUOTE = 500
CHECKS = {
    GateAnswer.BASELINE: "noted how things stand",
    GateAnswer.SKIP: "nothing new",
    GateAnswer.WAKE: "found something",
    GateAnswer.SAY: "had something to say",
    GateAnswer.BROKEN: "failed",
    GateAnswer.ASLEEP: "not made",
}
_ACTS = {
    Status.ACTIVE: (Act.RUN, Act.PAUSE, Act.SKIP, Act.EDIT, Act.DUPLICATE, Act.CANCEL),
    Status.PAUSED: (Act.RUN, Act.RESUME, Act.EDIT, Act.DUPLICATE, Act.CANCEL),
    Status.FINISHED: (Act.RUN, Act.EDIT),
    Status.CANCELLED: (Act.UNDO,),
}


def schedule_card(view: View, now: datetime, news: str = "") -> Card:
    """`news` says what has just happened to it."""
    schedule = view.schedule
    buttons = tuple(button_for(act, view) for act in acts_on(view))
    title = news or schedule.status.title()
    identity: Line = (f"{wording.kind(schedule).title()} ", Code(schedule.id), f" by {wording.author(schedule)}")
    if not view.readable:
        return Card(title, lines=(identity, ("It belongs to a conversation that you can't read.",)), buttons=buttons)
    if schedule.name:
        identity += (f", named “{schedule.name}”",)
    return Card(title, wording.shorten(schedule.text, _QUOTE), (*lines_about(view, now), identity), buttons=buttons)


def lines_about(view: View, now: datetime) -> tuple[Line, ...]:
    """Of one that is readable."""
    schedule = view.schedule
    return (*_facts(schedule, now), *_state(view, now), *_spend(view.month), *_warnings(schedule, now))


def next_times(schedule: Schedule, count: int) -> list[datetime]:
    if schedule.next_slot is None or (rule := schedule.sound_rule) is None:
        return []
    slots = [schedule.next_slot, *rule.upcoming(schedule.next_slot, 60 if schedule.options.hours else count - 1)]
    return [slot for slot in slots if routines.is_active(schedule, slot)][:count]


def draft_card(draft: Draft, approval_id: str, now: datetime) -> Card:
    """With the whole text, since that is what is being agreed to."""
    schedule = draft.schedule
    what = {Act.CREATE: f"Schedule this {wording.kind(schedule)}", Act.EDIT: f"Change {schedule.id} to this"}
    lines = list(_facts(schedule, now))
    lines += [(Strong("Name"), f": {schedule.name}")] if schedule.name else []
    lines += [("It will ping whom it mentions.",)] if schedule.pings else []
    lines += [("You will see a preview before it starts.",)] if schedule.reason == ON_TRIAL else []
    lines += [(draft.exposure,)] if draft.exposure else []
    buttons = (Answer(approval_id, 0).button("Confirm"), Answer(approval_id, 1).button("Never mind"))
    title = what.get(draft.act, f"{draft.act.title()} {schedule.id}")
    return Card(f"{title}?", schedule.text, tuple(lines), buttons=buttons)


def acts_on(view: View) -> list[Act]:
    """Those that make sense for it as it stands, whoever is looking."""
    schedule, rule = view.schedule, view.schedule.sound_rule
    offered = [Act.STOP if act is Act.RUN and view.running else act for act in _ACTS[schedule.status]]
    if schedule.uses_tools and schedule.status in LIVE:
        offered.insert(1, Act.PREVIEW)
    spare = set() if rule and rule.repeats else {Act.SKIP, Act.DUPLICATE}
    spare |= {Act.UNDO} if all(to.id in schedule.declined for to in schedule.targets) else set()
    if view.skipped and schedule.status is not Status.CANCELLED:
        offered, spare = [*offered, Act.UNDO], spare - {Act.UNDO}
    return [act for act in offered if act not in spare and (view.readable or act in STOPPING)]


def button_for(act: Act, view: View) -> Button:
    schedule = view.schedule
    if act is Act.SKIP:
        return Skip(schedule.id, len(view.skipped)).button()
    if act is Act.EDIT:
        return OpenForm(schedule.id).button()
    of_a_skip = act is Act.UNDO and schedule.status is not Status.CANCELLED
    return OnSchedule(act, schedule.id).button("Undo skip" if of_a_skip else "")


def _facts(schedule: Schedule, now: datetime) -> Iterator[Line]:
    extras = schedule.extras
    if extras.description:
        yield (wording.shorten(" ".join(extras.description.split()), 200),)
    yield from _reach(schedule)
    if (rule := schedule.sound_rule) is None:
        return
    yield (Strong("When"), f": {rule.describe()} ({rule.zone_name})")
    if schedule.next_slot:
        slots = next_times(schedule, 3)
        yield (Strong("Next"), ": ", *wording.joined((wording.moment(slot, schedule, now) for slot in slots), " · "))
    if schedule.heads_up:
        yield (Strong("Heads-up"), f": {late.write_length(schedule.heads_up)} before")
    if extras.above:
        yield (Strong("Above each result"), ": ", *pieces(extras.above))
    if extras.files:
        yield (Strong("Files"), f": {wording.shorten(', '.join(one.name for one in extras.files), 150)}")
    if extras.replaces:
        yield ("Each post replaces the one before.",)
    if schedule.late_limit is not None:
        yield (Strong("Sent late"), f": {late.write_policy(schedule.late_limit)}")


def _reach(schedule: Schedule) -> Iterator[Line]:
    options, platform = schedule.options, schedule.platform
    if schedule.each:
        yield (Strong("For each of"), ": ", *wording.places(schedule.each, platform), ", by DM")
    in_thread = " (in the thread)" if any(target.thread for target in schedule.targets) else ""
    where = wording.places(schedule.targets, platform) if options.posts or schedule.each else ["history only"]
    yield (Strong("Summary to" if schedule.each else "Where"), ": ", *where, in_thread)
    if channels := [one for one in schedule.sources if not one.is_person]:
        yield (Strong("Reads"), ": ", *wording.places(channels, platform, len(channels)))
    if people := [one for one in schedule.sources if one.is_person]:
        yield (Strong("Reads my DM with"), ": ", *wording.places(people, platform, len(people)))
    if schedule.recipients:
        yield (Strong("May message"), ": ", *wording.places(schedule.recipients, platform))
    if schedule.uses_tools and (hosts := shaping.hosts_of(schedule)):
        yield (Strong("Fetches from"), ": ", wording.shorten(", ".join(hosts), 300))
    if options.gate:
        posts = " It posts what it finds." if schedule.is_watcher else ""
        if schedule.kind is Kind.MESSAGE and schedule.text and options.gate.watch is Watch.UP:
            posts = " Your words go out when it goes down, and a line of mine when it is back."
        yield (Strong("Only"), f" {wording.shorten(wording.spoken(write_gate(options.gate), schedule), 600)}.{posts}")
    if options.flow:
        tools = ", ".join(dict.fromkeys(step.tool for step in options.flow.flow.steps))
        yield (
            Strong("Flow"),
            f": {options.flow.flow.name}, version {options.flow.version}, using {wording.shorten(tools, 200)}",
        )
    if clauses := write_clauses(options.model_copy(update={"budget": None, "hosts": (), "gate": None}), (), ()):
        yield (Strong("Settings"), ": ", wording.shorten("; ".join(clauses), 500))


def _state(view: View, now: datetime) -> Iterator[Line]:
    if view.skipped:
        slots = (wording.moment(slot, view.schedule, now) for slot in view.skipped[:3])
        more = [f" and {len(view.skipped) - 3} more"] if view.skipped[3:] else []
        yield (Strong("Skipping"), ": ", *wording.joined(slots, " · "), *more)
    if view.switched_off:
        yield prose(routines.OFF)
    if view.phase:
        yield (Strong("Phase"), f": {view.phase}")
    if (check := view.last_check) and check.gate:
        yield (Strong("Last check"), ": ", wording.moment(check.due_at, view.schedule, now), f", {CHECKS[check.gate]}")
    elif view.schedule.options.gate:
        yield ("Its first check only notes how things stand.",)


def _spend(month: Month | None) -> Iterator[Line]:
    if month is None:
        return
    text = f": {wording.dollars(month.spent)} of {wording.dollars(month.cap)} this month"
    if month.estimate is None:
        text += ". There is an estimate once it has run or been previewed."
    elif month.estimate > month.cap:
        text += f". The whole month would take about {wording.dollars(month.estimate)}, so it will stop early."
    else:
        text += f", and about {wording.dollars(month.estimate)} by its end."
    yield (Strong("Spend"), text + (" The model's price is assumed." if month.assumed else ""))


def _warnings(schedule: Schedule, now: datetime) -> Iterator[Line]:
    if schedule.resume_at and schedule.status is Status.PAUSED:
        yield (Strong("Paused"), " until ", wording.moment(schedule.resume_at, schedule, now))
    elif schedule.status is Status.PAUSED:
        yield (Strong("Paused"), f": {schedule.reason or 'nothing is sent until it is resumed.'}")
    if schedule.declined:
        yield (
            "Pressed Stop, and get no more of it: ",
            *wording.joined(Mention(Mentioned.PERSON, id) for id in schedule.declined[:12]),
        )
    if schedule.failures:
        yield (f"Its last {wording.plural(schedule.failures, 'run')} failed. See ", Code(f"history {schedule.id}"), ".")
    if name := plain_name(schedule):
        yield prose(
            f"{name} is only text, and notifies nobody. To ping, type `edit {schedule.id}` and the new words, "
            "picking it from the list that opens at @."
        )
    if (rule := schedule.sound_rule) and rule.ignores_holidays and schedule.status in LIVE:
        yield prose(
            "Public holidays are not left out. Add a country's to its time, like “except UK holidays”. "
            "An admin can do that for all new schedules, with `holidays UK`."
        )
    if schedule.checked_at:
        muted = {mention.kind for mention in wanted_pings(schedule) if mention.token not in schedule.pings}
        if muted - {Mentioned.PERSON}:
            yield ("Its mention of a group will show, but notify nobody: the author or I may not ping it there.",)
