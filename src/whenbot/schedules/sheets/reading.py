"""Reads a sheet into a proposal or a revision, or else into the errors of all its fields at once."""

from dataclasses import replace

from whenbot.config.errors import BadInput
from whenbot.schedules import limits, pauses, saved
from whenbot.schedules.actors import Actor
from whenbot.schedules.proposals import Proposal, Revision
from whenbot.schedules.sheets.offers import Offer
from whenbot.schedules.sheets.places import read_targets
from whenbot.schedules.sheets.settings import read_fields
from whenbot.schedules.sheets.sheet import TARGETS, TIME, Errors, Key, Sheet, chosen, noting
from whenbot.schedules.sheets.times import revised_rule
from whenbot.store.records import Schedule
from whenbot.store.states import LIVE, Kind, Status
from whenbot.timing import Change, Rule, Viewpoint


def read_sheet(
    actor: Actor, sheet: Sheet, offer: Offer, before: Schedule | None, viewpoint: Viewpoint
) -> Proposal | Revision | Errors:
    """Of a schedule that exists, only the fields that were changed are read."""
    if overlong := [key for key in sheet.changed - {Key.TEXT} if len(sheet.values[key]) > limits.REQUEST]:
        return dict.fromkeys(overlong, f"That is over {limits.REQUEST:,} characters long. Shorten it.")
    errors: Errors = {}
    values, kind, rule, text = sheet.values, Kind.MESSAGE, None, None
    to_read = sheet.changed if before else frozenset(Key)
    with noting(errors, Key.KIND):
        kind = Kind.named(values[Key.KIND])
    with noting(errors, Key.STATUS):
        chosen(values[Key.STATUS], LIVE)
    if to_read & TIME:
        reading = revised_rule(sheet, before.sound_rule if before else None, viewpoint)
        rule, errors = (reading, errors) if isinstance(reading, Rule) else (None, errors | reading)
    elif before and to_read and (why := _needs_a_time(sheet, before, viewpoint)):
        errors[Key.WHEN] = f"{why} Give it a new one."
    targets = read_targets(actor, values, errors) if to_read & {*TARGETS} else []
    clauses = read_fields(sheet, errors)
    if Key.AGENT in sheet.changed and values[Key.AGENT]:
        with noting(errors, Key.AGENT):
            offer.definitions.agent(values[Key.AGENT].lower())
    if Key.SAVED in to_read and values[Key.SAVED]:
        with noting(errors, Key.SAVED):
            text = _use(sheet, kind, offer)
    elif Key.TEXT in to_read and (values[Key.TEXT] or not values[Key.SAVED]):
        with noting(errors, Key.TEXT):
            text = _text(values[Key.TEXT], kind, gated=bool(values[Key.GATE] or clauses.options.get("gate")))
    elif Key.SAVED in to_read:
        clauses = replace(clauses, options={**clauses.options, "saved": ""})
    if errors:
        return errors
    if before is None and rule:
        paused = values[Key.STATUS] == Status.PAUSED
        return Proposal(kind, rule, text or "", targets, viewpoint.now, clauses, paused=paused)
    change = Change(rule, next(iter(targets), None), text, also=tuple(targets[1:]))
    return Revision(viewpoint.now, change, clauses, version=sheet.version)


def _needs_a_time(sheet: Sheet, before: Schedule, viewpoint: Viewpoint) -> str:
    if before.status is Status.FINISHED:
        return "Its last time has passed."
    resuming = Key.STATUS in sheet.changed and sheet.values[Key.STATUS] == Status.ACTIVE
    return pauses.PASSED if resuming and before.rule.next_after(viewpoint.now) is None else ""


def _use(sheet: Sheet, kind: Kind, offer: Offer) -> str:
    name = sheet.values[Key.SAVED].lower()
    saved.text_of(offer.prompts, name)
    if not kind.uses_a_model:
        raise BadInput(f"A {kind} can't use a saved prompt. Make its kind a prompt or a routine.")
    if Key.TEXT in sheet.changed and sheet.values[Key.TEXT]:
        raise BadInput("It can have a saved prompt or a text of its own. Take one of them out.")
    return f"use {name}"


def _text(text: str, kind: Kind, gated: bool) -> str:
    if text or not (gated and kind is Kind.MESSAGE):
        limits.check_text(kind, text)
    return text
