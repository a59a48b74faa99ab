"""What the log channel is told. Nothing in it pings."""

from collections.abc import Mapping
from datetime import datetime

from whenbot.cards import wording
from whenbot.cards.finding import AdminAct, OnAdmin
from whenbot.cards.lists import schedule_line
from whenbot.cards.posts import as_post
from whenbot.platforms.cards import Card
from whenbot.platforms.posts import Post
from whenbot.schedules import privacy, rights
from whenbot.schedules.views import View
from whenbot.store.records import Entry, Schedule
from whenbot.store.states import LIVE, Deed

_NEWS = {Deed.CREATED: "{} scheduled this", Deed.MOVED: "{} moved this", Deed.PAUSED: "{} paused this"}
_COUNTED = {Deed.CREATED: "new schedule", Deed.MOVED: "move", Deed.PAUSED: "pause", Deed.FAILED: "failure"}


def entry_post(entry: Entry, of: Schedule, log_channel: str, now: datetime) -> Post:
    open = privacy.fit_for_log(of, log_channel)
    news = _NEWS.get(entry.deed, "A run of this failed").format(wording.shorten(entry.person_name, 40))
    # Any other reason may name a private place that the schedule has since been moved out of.
    if entry.deed is Deed.PAUSED and (entry.detail in rights.ORPHANED or (open and entry.detail == of.reason != "")):
        news += f". {wording.shorten(entry.detail, 300).removesuffix('.')}"
    elif entry.deed is Deed.PAUSED and of.resume_at:
        news += f" until {wording.zoned(of.resume_at, of.zone, now)}"
    whose = (f" · by {wording.author(of)}",) if open else ()
    buttons = (OnAdmin(AdminAct.TAKE, of.id).button("Take over"),) if of.status in LIVE else ()
    return as_post(Card(f"{news}.", lines=(schedule_line(View(of, open), now) + whose,), buttons=buttons))


def flood_post(counts: Mapping[Deed, int]) -> Post:
    what = ", ".join(wording.plural(counts[deed], noun) for deed, noun in _COUNTED.items() if deed in counts)
    return Post(f"A lot has just happened: {what}. An admin can see each with `audit`.")
