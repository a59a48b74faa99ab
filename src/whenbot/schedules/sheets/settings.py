"""The fields that are clauses by another name: a schedule into them, and those that were changed into `Clauses`."""

import re
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from whenbot.config.definitions import DEFAULT_AGENT
from whenbot.config.errors import BadInput
from whenbot.schedules import late, limits
from whenbot.schedules.clauses import (
    Clauses,
    read_amount,
    read_clauses,
    read_gate,
    read_heads_up,
    write_amount,
    write_clauses,
    write_gate,
    write_length,
)
from whenbot.schedules.clauses.values import NOTHING
from whenbot.schedules.shaping import write_settings
from whenbot.schedules.sheets.sheet import NO, YES, Errors, Key, Sheet, Values, chosen, noting
from whenbot.store.extras import Extras
from whenbot.store.options import Options
from whenbot.store.records import Schedule

_WITH_A_FIELD = ("gate", "agent", "budget", "context", "routes", "hold", "saved")


def write_fields(schedule: Schedule) -> Values:
    options, extras = schedule.options, schedule.extras
    rest = options.model_copy(update={name: getattr(Options(), name) for name in _WITH_A_FIELD})
    return {
        Key.NAME: schedule.name,
        Key.DESCRIPTION: extras.description,
        Key.LATE: late.write_policy(schedule.late_limit),
        Key.HEADS_UP: write_length(schedule.heads_up) if schedule.heads_up else "",
        Key.REPLACES: YES if extras.replaces else NO,
        Key.ABOVE: extras.above,
        Key.GATE: write_gate(options.gate) if options.gate else "",
        Key.AGENT: options.agent,
        Key.BUDGET: "" if options.budget is None else write_amount(options.budget),
        Key.CONTEXT: _write_steps(Options(context=options.context)),
        Key.ROUTES: _write_steps(Options(routes=options.routes)),
        Key.HOLD: YES if options.hold else NO,
        Key.SETTINGS: write_settings(schedule.but(options_json=rest.dumps())),
    }


def read_fields(sheet: Sheet, errors: Errors) -> Clauses:
    clauses, changed = Clauses(), sheet.changed
    for key, read in _READERS.items():
        if key in changed:
            with noting(errors, key):
                clauses = _joined(clauses, read(sheet.values[key]))
    if Key.SETTINGS in changed:
        with noting(errors, Key.SETTINGS):
            clauses = _joined(clauses, _difference(sheet.opened[Key.SETTINGS], sheet.values[Key.SETTINGS]))
    return clauses


def _write_steps(options: Options) -> str:
    return "\n".join(clause.partition(" ")[2] for clause in write_clauses(options, (), ()))


def _steps(keyword: str, written: str) -> Clauses:
    lines = [re.sub(rf"(?i)^{keyword}s?:?\s+", "", line.strip()) for line in written.split("\n") if line.strip()]
    return read_clauses("\n".join(f"{keyword} {line}" for line in ["none", *lines]))


def _name(written: str) -> Clauses:
    limits.check_name(written)
    return Clauses(name=written)


def _extra(name: str, written: str) -> Clauses:
    given: dict[str, Any] = {name: written}
    limits.check_extras(Extras().model_copy(update=given))
    return Clauses(**given)


def _late(written: str) -> Clauses:
    late.read_policy(policy := written or "default")
    return Clauses(late=policy)


def _is_nothing(written: str) -> bool:
    return not written or written.lower() in NOTHING


def _switch(written: str) -> bool:
    return chosen(written or NO, (YES, NO)) == YES


_READERS: dict[Key, Callable[[str], Clauses]] = {
    Key.NAME: _name,
    Key.DESCRIPTION: lambda written: _extra("description", written),
    Key.LATE: _late,
    Key.HEADS_UP: lambda written: Clauses(heads_up=read_heads_up(written)),
    Key.REPLACES: lambda written: Clauses(replaces=_switch(written)),
    Key.ABOVE: lambda written: _extra("above", written),
    Key.GATE: lambda written: Clauses({"gate": None if _is_nothing(written) else read_gate(written)}),
    Key.AGENT: lambda written: Clauses({"agent": written.lower() or DEFAULT_AGENT}),
    Key.BUDGET: lambda written: Clauses({"budget": None if _is_nothing(written) else read_amount(written)}),
    Key.CONTEXT: lambda written: _steps("context", written),
    Key.ROUTES: lambda written: _steps("route", written),
    Key.HOLD: lambda written: Clauses({"hold": _switch(written)}),
}


def _difference(opened: str, typed: str) -> Clauses:
    """What was added or altered. What was taken out goes back to its default."""
    old, new = (Clauses() if _is_nothing(written) else read_clauses(written) for written in (opened, typed))
    dropped = {name: getattr(Options(), name) for name in old.options if name not in new.options}
    people: dict[str, Any] = {
        role: None if getattr(new, role) == getattr(old, role) else getattr(new, role) or ()
        for role in ("recipients", "each")
    }
    return replace(new, options={**new.options, **dropped}, **people)


def _joined(earlier: Clauses, later: Clauses) -> Clauses:
    these, those = _given(earlier), _given(later)
    for one, other in ((these, those), (earlier.options, later.options)):
        if twice := [name for name in other if name in one and one[name] != other[name]]:
            raise BadInput(f"Another field sets “{twice[0].replace('_', '-')}” differently. Keep one of the two.")
    return Clauses({**earlier.options, **later.options}, **(these | those))


def _given(clauses: Clauses) -> dict[str, Any]:
    values = {one.name: getattr(clauses, one.name) for one in fields(Clauses) if one.name != "options"}
    return {name: value for name, value in values.items() if value != getattr(Clauses(), name)}
