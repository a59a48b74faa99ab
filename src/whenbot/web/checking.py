"""Checks a sheet from a page or a program. Neither has chat's pickers, so its places are all typed."""

from whenbot.config.settings import TERMINAL
from whenbot.schedules.sheets import TARGETS, Checked, Editor, Faulty, Key, Sheet, places_in
from whenbot.web.site import Site, Visit

BY_ID = {"slack": "slack:U0123", "discord": "discord:@4567"}  # how to write a person


def editor_of(site: Site) -> Editor:
    return Editor(site.database, site.settings, site.adapters, site.operations)


async def check(visit: Visit, sheet: Sheet) -> Checked | Faulty:
    outcome = await editor_of(visit.site).check(visit.actor, sheet, visit.now, visit.now)
    if objection := _objection(visit, sheet):
        errors = outcome.errors if isinstance(outcome, Faulty) else {}
        return Faulty(outcome.sheet, {**errors, **dict.fromkeys(TARGETS, objection)})
    return outcome


def _objection(visit: Visit, sheet: Sheet) -> str:
    """To what chat would have looked up while it was typed, and to what only the terminal means by a bare name."""
    actor, kept = visit.actor, places_in(sheet.opened[Key.PLACES])
    for one in (one for one in places_in(sheet.values[Key.PLACES]) if one not in kept):
        if one.startswith("@"):
            how = BY_ID.get(actor.platform, BY_ID["slack"])
            return f"I can't look up {one[:40]} by name. Give their user ID, like `{how}`."
        if actor.is_operator and ":" not in one and TERMINAL not in visit.site.adapters:
            return f"Say which platform “{one[:40]}” is on, like `slack:#eng` or `discord:4567`."
    return ""
