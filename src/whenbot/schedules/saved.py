"""Saved prompts. An instruction of just `use NAME` becomes that prompt's text, and follows it when it is saved anew."""

import re

from whenbot.config.errors import BadInput
from whenbot.store import saved_prompts
from whenbot.store.database import Database
from whenbot.store.records import Kind, Schedule

NAME = r"[a-z0-9][a-z0-9_-]{0,39}"
_USE = re.compile(rf"use (?:(?:the )?saved prompt )?[`\"“]?({NAME})[`\"”]?\.?", re.IGNORECASE)


async def filled_in(database: Database, schedule: Schedule, before: Schedule | None = None) -> Schedule:
    if schedule.kind is Kind.MESSAGE:
        return schedule
    use, name = _USE.fullmatch(schedule.text.strip()), schedule.options.saved
    if not use and not (name and before and name != before.options.saved):
        return schedule
    name = use[1].lower() if use else name
    return _following(schedule, name).but(text=text_of(await database.read(saved_prompts.everything), name))


def unlinked(schedule: Schedule) -> Schedule:
    return _following(schedule, "")


def text_of(kept: dict[str, str], name: str) -> str:
    if name not in kept:
        there = f"There are {', '.join(list(kept)[:20])}." if kept else "Save one with `prompts save NAME: TEXT`."
        raise BadInput(f"There is no saved prompt called “{name[:40]}”. {there}")
    return kept[name]


def _following(schedule: Schedule, name: str) -> Schedule:
    return schedule.but(options_json=schedule.options.model_copy(update={"saved": name}).dumps())
