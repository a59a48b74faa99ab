"""Which post of an agent's a message is about, and what its schedule says of replies."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from whenbot.platforms.events import Typed, Via
from whenbot.platforms.posts import Address
from whenbot.schedules import privacy, rights
from whenbot.schedules.actors import Actor
from whenbot.store import deliveries, remarks, runs, schedules
from whenbot.store.options import Replies
from whenbot.store.records import Schedule
from whenbot.store.remarks import Talk
from whenbot.store.states import Status, Trigger

# For this long after a result, whatever else a person writes in that DM is about it.
_ABOUT_THEIR_OWN = timedelta(hours=12)
_ABOUT_ANOTHERS = timedelta(days=7)


@dataclass(frozen=True)
class Subject:
    replying: bool = False  # as opposed to writing soon after it
    schedule: Schedule | None = None
    run_id: str = ""
    seen: str = ""
    policy: Replies = Replies.ANSWERED
    anothers: bool = False  # someone else's schedule wrote to them
    carried: bool = False  # into the schedule's later runs, if an owner wrote it


def subject_of(connection: Connection, actor: Actor, event: Typed, conversation: str, now: datetime) -> Subject:
    found = remarks.replied_to(connection, actor.platform, actor.channel, actor.id, event.replies_to)
    replying = found is not None
    if not found and event.via is Via.DM:
        found = remarks.latest_to(connection, actor.platform, actor.id, now - _ABOUT_ANOTHERS)
    if not found:
        return Subject()
    post, run = found
    seen = deliveries.POST.validate_json(post.post_json).text
    if run.trigger is Trigger.CONVERSATION:
        earlier = Talk.of(run)
        if not (results := runs.get_many(connection, [earlier.about])):
            return Subject(replying)
        run, seen = results[0], earlier.seen
    schedule = schedules.get(connection, run.schedule)
    # An owner is answered anywhere but in the DM that another owner's schedule writes to.
    as_owner = actor.is_owner and not (post.is_person and schedule.author)
    if not (rights.is_author(actor, schedule) or run.viewer or as_owner):
        if not replying and (schedule.status is Status.CANCELLED or actor.id in schedule.declined):
            return Subject()
        policy = rights.replies_to(schedule, Address(post.channel, post.is_person))
        return Subject(replying, schedule, run.id, seen, policy, anothers=True)
    old = (post.finished_at or now) < now - _ABOUT_THEIR_OWN
    if not replying and (old or remarks.cleared_after(connection, conversation, post.id)):
        return Subject()
    return Subject(replying, schedule, run.id, seen, carried=privacy.may_carry(schedule, post.channel))
