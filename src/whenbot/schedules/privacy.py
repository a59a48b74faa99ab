"""Who may see a schedule, a run or a note, and where. Every such decision is made here."""

from collections.abc import Collection

from whenbot.platforms.directory import personal_workspace
from whenbot.schedules.actors import Actor
from whenbot.schedules.rights import in_workspace, is_author, receives
from whenbot.store.records import EACH_PERSON, Delivery, Note, Place, Run, Schedule, Task
from whenbot.store.states import Outcome


def can_name(actor: Actor, schedule: Schedule, by_id: bool) -> bool:
    """Whether the schedule exists for this person at all."""
    if actor.is_operator or in_workspace(actor, schedule):
        return True
    # Reminders and notices arrive in a Discord DM, outside the server that they belong to, and their buttons must work.
    in_own_dm = actor.workspace == personal_workspace(actor.id)
    return by_id and (actor.is_owner or (in_own_dm and (is_author(actor, schedule) or receives(actor, schedule))))


def can_read(actor: Actor, schedule: Schedule, channels: Collection[str]) -> bool:
    """`channels` are those, of the schedule's, that the actor can read."""
    if is_author(actor, schedule) or (receives(actor, schedule) and len(schedule.places) == 1):
        return True
    places = [one for one in schedule.places if one.platform == schedule.platform]
    # Who may read a channel on another platform cannot be known.
    if not in_workspace(actor, schedule) or (len(places) < len(schedule.places) and not actor.is_owner):
        return False
    return all(one.id == actor.id if one.is_person else one.id in channels for one in places)


def in_circle(actor: Actor, circle: str | None, channels: Collection[str]) -> bool:
    return all(id == actor.id or id in channels for id in (circle or "").split())


def can_see_run(actor: Actor, schedule: Schedule, run: Run, channels: Collection[str]) -> bool:
    """For a schedule that they can read. A reason may be the model's words, from before it left a private place."""
    if run.viewer and run.viewer != actor.id:
        return False
    if not is_author(actor, schedule):
        return in_circle(actor, run.circle, channels) or _was_for(actor, schedule, run, channels)
    return actor.is_owner or bool(run.person) or _is_authors(actor, schedule, run, channels)


def can_read_result(actor: Actor, schedule: Schedule, run: Run, channels: Collection[str]) -> bool:
    if (only_for := run.viewer or run.person) and only_for != actor.id:
        return False
    if run.outcome is Outcome.SUCCEEDED and _was_for(actor, schedule, run, channels):
        return True
    if not (is_author(actor, schedule) and actor.uses_agents):
        return in_circle(actor, run.circle, channels) and (actor.is_owner or run.outcome is Outcome.SUCCEEDED)
    return actor.is_owner or _is_authors(actor, schedule, run, channels)


def _was_for(actor: Actor, schedule: Schedule, run: Run, channels: Collection[str]) -> bool:
    """A granted author is in the circle of what they send to someone else, which must not shut that person out."""
    sources = {*(one.id for one in schedule.sources), *(run.sources_read or "").split()}
    if schedule.needs_owner or is_author(actor, schedule) or schedule.author in sources:
        return False
    receives_it = any(one.id == actor.id for one in schedule.targets + schedule.recipients + schedule.each)
    did_then = actor.id in (run.circle or "").split()
    return receives_it and did_then and in_circle(actor, run.circle, {*channels, schedule.author})


def _is_authors(author: Actor, schedule: Schedule, run: Run, channels: Collection[str]) -> bool:
    """A run may be from before the schedule was theirs, so they are trusted only with the places it still has.

    They can add anyone's DM to those, so a DM counts only if the run was for them too.
    """
    for_them = author.id in (run.circle or "").split()
    named = (one.id for one in schedule.places if for_them or not one.is_person)
    return in_circle(author, run.circle, {*channels, *named})


def can_read_workings(actor: Actor, schedule: Schedule, run: Run, channels: Collection[str]) -> bool:
    """Its trace and its gate's findings, which hold more than it posted. Only a run with a result has a circle."""
    inside = run.circle is not None and in_circle(actor, run.circle, channels)
    vouched = is_author(actor, schedule) or (actor.is_owner and inside)
    return actor.uses_agents and vouched and can_read_result(actor, schedule, run, channels)


def can_read_delivery(actor: Actor, schedule: Schedule, post: Delivery, channels: Collection[str]) -> bool:
    """For a run that they can see, whose schedule may have been moved since."""
    if actor.is_operator or any((one.platform, one.id) == (post.platform, post.channel) for one in schedule.places):
        return True
    if post.is_person and schedule.each and is_author(actor, schedule):
        return True
    return post.platform == actor.platform and in_circle(actor, post.channel, channels)


def can_read_note(actor: Actor, note: Note | Task, channels: Collection[str]) -> bool:
    return note.author == actor.id or in_circle(actor, note.circle, channels)


def exposure(schedule: Schedule) -> str:
    """What an owner has still to agree to, if anything."""
    names = [_spoken(source) for source in _exposed(schedule) if source.id not in schedule.confirmed]
    verb = "is" if len(names) == 1 else "are"
    return f"This reads {' and '.join(names)}, which {verb} private, and posts the result elsewhere." if names else ""


def with_exposure_agreed(schedule: Schedule) -> Schedule:
    return schedule.but(confirmed=tuple(source.id for source in _exposed(schedule)))


def is_confined(schedule: Schedule) -> bool:
    """Whether its results stay within chat and memory."""
    return all(step.tool == "save_to_memory" for step in schedule.options.routes)


def may_carry(schedule: Schedule, place: str) -> bool:
    """Whether what an owner says under its post in that place may reach its later runs."""
    audience = schedule.targets + schedule.recipients + schedule.each
    alone = all(one.id == place for one in audience) and is_confined(schedule)
    return alone or any(one.id == place and not one.private for one in audience)


def _exposed(schedule: Schedule) -> list[Place]:
    # The target of a prompt for each person gets only the summary.
    audience = {EACH_PERSON} if schedule.each else {one.id for one in schedule.targets + schedule.recipients}
    return [one for one in schedule.sources if one.private and (audience != {one.id} or not is_confined(schedule))]


def _spoken(source: Place) -> str:
    if source.id == EACH_PERSON:
        return "my DM with each person"
    return f"my DM with {source.name}" if source.is_person else f"#{source.name}"


def fit_for_audience(actor: Actor, schedule: Schedule) -> bool:
    """Whether an answer about this schedule may appear where the actor is asking."""
    if not actor.in_public or (schedule.typed_in_public and schedule.origin == actor.channel):
        return True
    return all(place.id == actor.channel for place in schedule.places)


def fit_for_model(actor: Actor, schedule: Schedule) -> bool:
    """The same, where it is a model that chose the places: that they were typed here says nothing of them."""
    elsewhere = (one for one in schedule.places if one.id not in (actor.channel, actor.id))
    return fit_for_audience(actor, schedule) and not (actor.in_public and any(one.private for one in elsewhere))


def fit_for_log(schedule: Schedule, log_channel: str) -> bool:
    """Whether its words and places may be named there."""
    return all(
        one.platform == schedule.platform and (one.id == log_channel or not one.private) for one in schedule.places
    )
