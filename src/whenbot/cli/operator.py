"""Does what `administration`'s subcommands ask, as the operator."""

import json
import re

import typer

from whenbot.cards import wording
from whenbot.cards.administration import audit_card, erased_card, erasing_card
from whenbot.cards.finding import left_lines, plan_card, tally_card
from whenbot.cards.transfers import handover_card
from whenbot.cli.console import print_card
from whenbot.cli.selections import Wanted
from whenbot.cli.setup import Offline
from whenbot.cli.until import end_of_pause
from whenbot.config.errors import BadInput
from whenbot.platforms.cards import Card, Moment
from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.administration import Administration
from whenbot.schedules.audits import Inquiry
from whenbot.schedules.references import person_by_id
from whenbot.schedules.rights import Act
from whenbot.timing import find_zone

_A_PERSON = re.compile(r"(?i)(slack|discord|terminal):\S+")


async def pause(offline: Offline, wanted: Wanted, words: str, yes: bool) -> None:
    bulk, zone = Administration(offline.operations).bulk, find_zone(offline.settings.timezone)
    filter, until = await wanted.filter(offline.database), end_of_pause(offline, words)
    plan = await bulk.plan(OPERATOR, Act.PAUSE, filter, until)
    untils = [Moment(until, wording.zoned(until, zone, offline.now))] if until else []
    if _agrees(plan_card(OPERATOR, Act.PAUSE, plan, filter, untils, ""), yes):
        print_card(tally_card("Paused", await bulk.pause(OPERATOR, plan.tally.done, offline.database.now(), until)))


async def resume(offline: Offline, wanted: Wanted, yes: bool) -> None:
    bulk, filter = Administration(offline.operations).bulk, await wanted.filter(offline.database)
    plan = await bulk.plan(OPERATOR, Act.RESUME, filter)
    if _agrees(plan_card(OPERATOR, Act.RESUME, plan, filter, [], ""), yes):
        print_card(tally_card("Resumed", await bulk.resume(OPERATOR, plan.tally.done, offline.database.now())))


async def transfer(offline: Offline, what: str, to: str, yes: bool) -> None:
    transfers, heir = Administration(offline.operations).transfers, person_by_id(to)
    if _A_PERSON.fullmatch(what):
        theirs = await Wanted(author=what).filter(offline.database)
        prospect = await transfers.of_all(OPERATOR, theirs, heir.id, offline.now)
    else:
        prospect = await transfers.of_one(OPERATOR, what, heir.id, offline.now)
    if prospect.offer.platform != heir.platform:
        raise BadInput(f"The new author must be on {prospect.offer.platform.title()} too.")
    count = wording.plural(len(prospect.schedules), "schedule")
    print_card(Card(f"{count} would go out with the rights of {to}.", lines=(*left_lines(prospect.tally, "Leaving"),)))
    if prospect.schedules and (yes or typer.confirm("Go ahead?", abort=True)):
        print_card(handover_card(await transfers.accept(OPERATOR, prospect.offer, offline.database.now()), heir.id))


async def grant(offline: Offline, written: str) -> None:
    person = person_by_id(written)
    await Administration(offline.operations).people.grant(OPERATOR, person.platform, person.id, offline.now)
    print(f"{written} can now use agents, for their own schedules.")


async def revoke(offline: Offline, written: str) -> None:
    person = person_by_id(written)
    paused = await Administration(offline.operations).people.revoke(OPERATOR, person.platform, person.id, offline.now)
    print(f"{written} can no longer use agents. Paused {wording.plural(paused, 'schedule')} of theirs.")


async def audit(offline: Offline, about: str, limit: int, as_json: bool) -> None:
    reference, person = ("", person_by_id(about).id) if _A_PERSON.fullmatch(about) else (about, "")
    inquiry = Inquiry(reference, person, limit=None if as_json else limit)
    found = await Administration(offline.operations).audits.read(OPERATOR, inquiry)
    if as_json:
        print(json.dumps([one.model_dump(mode="json", exclude={"untold", "said_in"}) for one in found.entries]))
    else:
        print_card(audit_card(found, find_zone(offline.settings.timezone), offline.now))


async def erase(offline: Offline, written: str, yes: bool) -> None:
    erasure, person = Administration(offline.operations).erasure, person_by_id(written)
    if yes or _agrees(erasing_card(await erasure.extent(OPERATOR, person.platform, person.id)), yes):
        print_card(erased_card(await erasure.erase(OPERATOR, person.platform, person.id, offline.database.now())))


def _agrees(question: Card, yes: bool) -> bool:
    """A card with no buttons asks nothing."""
    print_card(question)
    return bool(question.buttons) and (yes or typer.confirm("Go ahead?", abort=True))
