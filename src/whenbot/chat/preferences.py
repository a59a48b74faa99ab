"""The words by which a person says how they write times and dates."""

import re
from dataclasses import dataclass

from sqlalchemy import Connection

from whenbot.cards.answers import prose
from whenbot.chat.pending import Pending
from whenbot.chat.visit import Visit
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Reply
from whenbot.store import people
from whenbot.store.database import Database
from whenbot.store.records import Profile
from whenbot.timing import zone_name

WORDS = re.compile(
    r"settings|preferences|clock(?:\s+(?P<clock>12|24)(?:[ -]?h(?:ours?)?)?)?"
    r"|(?:dates?|date[ -]order)(?:\s+(?P<order>ask|dmy|dd?/mm?(?:/y+)?|day first|mdy|mm?/dd?(?:/y+)?|month first))?",
    re.IGNORECASE,
)
_DATES = {
    "dmy": "3/4 is 3 April. To change it: `dates month first`, or `dates ask`.",
    "mdy": "3/4 is March 4. To change it: `dates day first`, or `dates ask`.",
    None: "I ask what 3/4 means. To settle it: `dates day first` or `dates month first`.",
}


@dataclass(frozen=True)
class Preferences:
    database: Database

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        changes: dict[str, object] = {"clock24": said["clock"] == "24"} if said["clock"] else {}
        if said["order"]:
            changes["date_order"] = {"d": "dmy", "m": "mdy"}.get(said["order"][0].lower(), "")
        if changes:
            await remember(self.database, visit, **changes)
        own = visit.actor.viewpoint(visit.now)
        clock = "24 hours, so “at 7” is 07:00" if own.clock24 else "12 hours, so I ask whether “at 7” is am or pm"
        lines = (
            f"Zone: {zone_name(own.zone) if own.zone else 'not set'}. To change it: `timezone Toronto`.",
            f"Clock: {clock}. To change it: `clock {12 if own.clock24 else 24}`.",
            f"Dates: {_DATES[own.date_order]}",
        )
        return visit.privately(Card("Saved" if changes else "Your settings", lines=tuple(map(prose, lines))))


async def remember(database: Database, visit: Visit, **changes: object) -> None:
    """Changes their profile, from this visit on."""
    actor = visit.actor

    def change(connection: Connection) -> Profile:
        people.set_profile(connection, actor.platform, actor.id, **changes)
        return people.profile(connection, actor.platform, actor.id)

    visit.actor = actor.with_profile(await database.write(change))
