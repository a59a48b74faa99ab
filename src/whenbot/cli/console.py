"""Runs an operation as the operator, and prints the card that chat would show, or JSON."""

import json
from dataclasses import replace
from pathlib import Path

from whenbot.cards import wording
from whenbot.cards.keeping import notes_card
from whenbot.cards.lists import history_card, list_card
from whenbot.cards.readers import for_reader
from whenbot.cards.schedule import schedule_card
from whenbot.cli.selections import Wanted
from whenbot.cli.setup import Offline
from whenbot.cli.until import end_of_pause
from whenbot.config.errors import BadInput
from whenbot.platforms.cards import Card, plain_text, printable
from whenbot.schedules import limits, uploads
from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.clauses import read_clauses, take_clauses
from whenbot.schedules.descriptions import run_in_full_json, schedule_json
from whenbot.schedules.finding import Finder
from whenbot.schedules.keeping import Keeping
from whenbot.schedules.proposals import Proposal, Revision, unclear
from whenbot.schedules.rights import Act
from whenbot.schedules.views import View
from whenbot.schedules.watchers import watcher_in
from whenbot.store.records import Schedule
from whenbot.store.states import Kind
from whenbot.timing import Question, Viewpoint, find_zone, read_request

_HISTORY_SIZE = 50


async def add(
    offline: Offline, text: str, to: str | None, name: str, zone: str | None, late: str, files: list[Path]
) -> None:
    limits.check_request(text)
    viewpoint = Viewpoint(offline.now, find_zone(zone or offline.settings.timezone))
    proposal = watcher_in(text, viewpoint) or _proposal(text, viewpoint)
    if isinstance(proposal, Question):
        raise unclear(proposal)
    if to and (named := [one for one in proposal.targets if one not in ("me", "here")]):
        raise BadInput(f"The request names {named[0]}, and --to names {to}. Keep one.")
    clauses = replace(proposal.clauses, name=name or proposal.clauses.name, late=late or proposal.clauses.late)
    limits.check_files([file.stat().st_size for file in files])
    contents = [(file.name, file.read_bytes()) for file in files]
    kept = await offline.database.write(uploads.keep, OPERATOR, contents, offline.now)
    proposal = replace(proposal, targets=places(to) or proposal.targets, clauses=clauses, files=kept)
    schedule = await offline.operations.create(OPERATOR, proposal, offline.now)
    await _show(offline, schedule, f"Scheduled. {_sent_by(schedule)}")


def places(to: str | None) -> list[str]:
    if to and ":" not in to:
        raise BadInput(f"--to needs a platform and an id, like slack:C0123 or discord:4567, and not “{to}”.")
    return (to or "").replace(",", " ").split()


def _proposal(text: str, viewpoint: Viewpoint) -> Proposal | Question:
    text, clauses = take_clauses(text)
    if isinstance(request := read_request(text, viewpoint), Question):
        return request
    if request.kind is None:
        raise BadInput("Is that a message or a prompt? Write `remind me WHEN to TEXT`, or `prompt WHEN: INSTRUCTION`.")
    targets = [request.target, *request.also] if request.target else []
    return Proposal(Kind.named(request.kind), request.rule, request.text, targets, viewpoint.now, clauses)


async def change(offline: Offline, reference: str, settings: str) -> None:
    limits.check_request(settings)
    revision = Revision(offline.now, clauses=read_clauses(settings))
    await _show(offline, await offline.operations.edit(OPERATOR, reference, revision, offline.now), "Changed")


async def result(offline: Offline, reference: str) -> None:
    print(printable((await offline.operations.views.latest_result(OPERATOR, reference))[1].result or ""))


async def memory(offline: Offline, query: str, forget: str | None) -> None:
    keeping = Keeping(offline.database, offline.settings, offline.operations)
    if forget is None:
        print_card(notes_card(*await keeping.notes(OPERATOR, query), limit=None))
    else:
        print(f"Forgot {wording.plural(await keeping.forget_notes(OPERATOR, forget), 'note')}.")


async def _show(offline: Offline, schedule: Schedule, news: str) -> None:
    view = await offline.operations.views.in_full(View(schedule), offline.now)
    print_timed(offline, schedule_card(view, offline.now, news))


async def apply(offline: Offline, act: str, reference: str, until: str = "") -> None:
    end = end_of_pause(offline, until)
    view = await offline.operations.apply(OPERATOR, Act(act), reference, offline.now, end)
    news = f"Queued to {act} now. {_sent_by(view.schedule)}" if act in (Act.RUN, Act.PREVIEW) else ""
    print_timed(offline, schedule_card(view, offline.now, news))


async def list_schedules(offline: Offline, wanted: Wanted, as_json: bool) -> None:
    filter = await wanted.filter(offline.database)
    page = await Finder(offline.database, {}, offline.operations.views).page(OPERATOR, filter)
    if as_json:
        print(json.dumps([schedule_json(view).model_dump(mode="json") for view in page.views]))
    else:
        print_timed(offline, list_card(page, False, offline.now))


async def history(offline: Offline, reference: str | None, as_json: bool, everything: bool) -> None:
    found = await offline.operations.views.history(
        OPERATOR, reference, None if as_json else _HISTORY_SIZE, not (as_json or everything)
    )
    if as_json:
        print(json.dumps([run_in_full_json(past, None).model_dump(mode="json") for past in found.runs]))
    else:
        print_timed(offline, history_card(found, offline.now))


async def health(offline: Offline) -> bool:
    problems = await offline.operations.views.problems(offline.now)
    print("\n".join(f"{platform.title()} ({count:,}): {what}" for platform, what, count in problems) or "All is well.")
    return not problems


def _sent_by(schedule: Schedule) -> str:
    return f"It is sent while `whenbot {'chat' if schedule.platform == 'terminal' else 'serve'}` is running."


def print_timed(offline: Offline, card: Card) -> None:
    """With its times in the operator's zone."""
    print_card(for_reader(card, Viewpoint(offline.now, find_zone(offline.settings.timezone))))


def print_card(card: Card) -> None:
    quote = (f"│ {line}" for line in card.quote.splitlines())
    print(printable("\n".join([card.title, *quote, *("".join(map(plain_text, line)) for line in card.lines)])))
