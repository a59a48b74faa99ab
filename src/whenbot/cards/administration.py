"""The cards for a workspace's settings, its audit trail and erasing a person."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, tzinfo

from whenbot.cards import wording
from whenbot.cards.actions import Answer
from whenbot.cards.answers import prose
from whenbot.cards.finding import AdminAct, OnAdmin
from whenbot.platforms.cards import Card, Code, Line, Moment, Span, Strong
from whenbot.platforms.mentions import Mention, Mentioned, pieces
from whenbot.schedules.audits import Audit
from whenbot.schedules.erasure import Extent
from whenbot.schedules.limits import quota_of
from whenbot.schedules.policies import Overview, role_names
from whenbot.store.entries import RECIPIENT
from whenbot.store.erasing import NOBODY
from whenbot.store.records import Entry
from whenbot.store.states import Deed
from whenbot.timing import Holidays, format_instant

AUDIT_SIZE = 10
_NAMED = 5
_DEEDS = {
    Deed.SET: "",
    Deed.ERASED: " erased a person's data",
    Deed.IMPORTED: " imported schedules",
    Deed.FAILED: " could not complete a run of ",
    Deed.SKIPPED: " skipped a time of ",
}
_ERASED = (
    "with their history, files and waiting posts; their conversations with me, and the notes and tasks from them; "
    "their place in other people's schedules; and their name in the audit trail"
)
_KEPT = (
    "what I have already posted in chat; what other people's schedules and their history say of them; the audit "
    "trail's lines, unnamed; what was spent, as amounts; and their bare id where they are blocked or have pressed "
    "Stop, and in my count of their latest requests."
)


def settings_card(overview: Overview) -> Card:
    policy, names = overview.policy, role_names(overview.platform)

    def channels(ids: Sequence[str]) -> list[Span]:
        return [Mention(Mentioned.CHANNEL, id) if id in overview.readable else "a private channel" for id in ids if id]

    quotas = ", ".join(f"{name} {quota_of(policy, role):,}" for role, name in names.items())
    settings: list[tuple[str, Sequence[Span], str]] = [
        ("Protected channels", channels(policy.protected), "`protect #channel`, `unprotect #channel`"),
        ("Blocked", _mentions(Mentioned.PERSON, policy.blocked), "`block @person`, `unblock @person`"),
        ("Schedules for each person", [quotas], "`quota members 50`, `quota members default`"),
        ("Holidays", [Holidays(policy.holidays).name] if policy.holidays else [], "`holidays Germany`, `holidays off`"),
        ("Log channel", channels([policy.log_channel]), "`log #channel`, `log off`"),
        (
            "Who can talk to the agent",
            ["everyone" if policy.members_converse else "owners"],
            "an owner's `conversation on`, `conversation off`",
        ),
    ]
    if overview.platform == "discord":
        roles = _mentions(Mentioned.GROUP, policy.roles)
        settings.insert(0, ("Roles that may schedule", roles, "`allow role @role`, `disallow role @role`"))
    if overview.granted is not None:
        granted = _mentions(Mentioned.PERSON, overview.granted)
        settings.append(("May use agents", granted, "`grant @person`, `revoke @person`"))
    lines = [(Strong(name), ": ", *_some(values), " · ", *prose(how)) for name, values, how in settings]
    lines.append(
        prose(
            "Also `list #channel`, `list @person`, `search WORDS`, `pause all until Monday`, `resume all`, "
            "`transfer @person to me`, `audit` and `erase @person`."
        )
    )
    return Card("Settings", lines=tuple(lines))


def audit_card(audit: Audit, zone: tzinfo, now: datetime, kept: str = "", page: int = 1) -> Card:
    """`kept` is the id under which the inquiry is stored, for its other pages."""
    lines = tuple(_entry_line(one, zone, now) for one in audit.entries) or (("There are no changes to show.",),)
    turns = (("Newer", page - 1, page > 1), ("Older", page + 1, audit.more))
    buttons = tuple(OnAdmin(AdminAct.AUDIT, kept, n).button(label) for label, n, exists in turns if exists)
    return Card("Audit trail" + (f", page {page}" if page > 1 else ""), lines=lines, buttons=buttons)


def erasing_card(extent: Extent, question: str = "") -> Card:
    where = "in every workspace" if extent.whose.workspace is None else "in this workspace"
    person = Mention(Mentioned.PERSON, extent.whose.author or "")
    lines = (("This erases the data of ", person, f" {where}. It cannot be undone."), *_extent_lines(extent))
    buttons = (replace(Answer(question, 0).button("Erase"), danger=True), Answer(question, 1).button("Never mind"))
    return Card("Erase their data?", lines=lines, buttons=buttons)


def erased_card(extent: Extent) -> Card:
    return Card("Erased", lines=_extent_lines(extent))


def _extent_lines(extent: Extent) -> tuple[Line, ...]:
    profile = "their time zone, preferences and any grant"
    gone, kept = (f"; {profile}", "") if extent.everywhere else ("", f" Other servers share {profile}, which stay.")
    return (
        (Strong("Gone"), f": {wording.plural(extent.schedules, 'schedule')}, {_ERASED}{gone}."),
        (Strong("Kept"), f": {_KEPT}{kept}"),
    )


def _entry_line(entry: Entry, zone: tzinfo, now: datetime) -> Line:
    at = entry.at.replace(second=0, microsecond=0)
    line: Line = (Moment(at, format_instant(at, zone, now)), " ", _doer(entry))
    line += (_DEEDS.get(entry.deed, f" {entry.deed} "), Code(entry.schedule_id) if entry.schedule_id else "")
    if entry.detail:
        reads_on = entry.deed in (Deed.SET, Deed.TRANSFERRED) or entry.detail.startswith("until ")
        line += (" " if reads_on else ": ", *pieces(wording.shorten(entry.detail, 160)))
    return tuple(span for span in line if span)


def _doer(entry: Entry) -> Span:
    if entry.person_name == RECIPIENT and entry.person:
        return Mention(Mentioned.PERSON, entry.person)
    if entry.person_name == NOBODY and entry.deed is Deed.ERASED:
        return Strong("someone")
    return Strong(wording.shorten(entry.person_name, 40))


def _mentions(kind: Mentioned, ids: Sequence[str]) -> list[Span]:
    return [Mention(kind, id) for id in ids]


def _some(values: Sequence[Span]) -> list[Span]:
    """The latest."""
    named = wording.joined(values[-_NAMED:])
    return (named or ["none"]) + ([f" and {len(values) - _NAMED:,} more"] if len(values) > _NAMED else [])
