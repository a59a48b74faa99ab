"""Who may do what, from facts that the callers gather. Every such decision is made here; `privacy` has who may see.

That includes the three rules by which no model can schedule itself:

1. A model in conversation may, without a click, only save or change a quiet message to the speaker or to that place.
2. A model in a scheduled run may do nothing to any schedule.
3. No bot is a target, and nothing that a bot writes is a request.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import StrEnum

from whenbot.config.errors import NotAllowed, WhenbotError
from whenbot.config.settings import TERMINAL_USER
from whenbot.platforms.directory import Access, Channel, Person, Role
from whenbot.platforms.events import Interaction
from whenbot.platforms.mentions import Mention, Mentioned
from whenbot.platforms.posts import Address
from whenbot.schedules.actors import Actor, Agency
from whenbot.store.options import Replies
from whenbot.store.records import Approval, Schedule
from whenbot.store.schedules import Scope
from whenbot.store.states import Kind


class Act(StrEnum):
    VIEW = "view"
    CREATE = "create"
    EDIT = "edit"
    RUN = "run"
    PREVIEW = "preview"
    RESUME = "resume"
    PAUSE = "pause"
    CANCEL = "cancel"
    SKIP = "skip"
    UNDO = "undo"  # a cancel or a skip
    DUPLICATE = "duplicate"
    STOP = "stop"  # the turn that is running


STOPPING = (Act.PAUSE, Act.CANCEL, Act.STOP, Act.SKIP)
NO_LONGER_OWNER = "Its author is no longer an owner. An owner can edit it to take it over."
AUTHOR_BLOCKED = "Its author has been blocked from using me here. An admin can take it over."
AUTHOR_LEFT = "Its author is no longer in the workspace. An admin can edit it to take it over."
ORPHANED = (AUTHOR_LEFT, AUTHOR_BLOCKED, NO_LONGER_OWNER)  # another author mends these


class OwnersOnly(NotAllowed):
    """Whoever shows this adds who the owners are."""


class NeedsConfirmation(WhenbotError):
    """Allowed only once the person has agreed to what the message says."""


def is_request(interaction: Interaction) -> bool:
    return not interaction.by_bot


def admit(actor: Actor) -> None:
    if actor.agency is Agency.UNATTENDED:
        raise NotAllowed("A scheduled run cannot create, change or run schedules.")
    if actor.role is Role.OUTSIDER:
        raise NotAllowed("I only take requests from people who belong to this workspace. Ask one of them.")
    if actor.is_blocked:
        raise NotAllowed("An admin has blocked you from using me here. Ask them about it.")


def scope(actor: Actor) -> Scope:
    """The schedules in this person's lists."""
    admit(actor)
    if actor.is_operator:
        return Scope()
    return Scope(actor.platform, actor.workspace, None if actor.role >= Role.ADMIN else actor.id)


def in_workspace(actor: Actor, schedule: Schedule) -> bool:
    return (actor.platform, actor.workspace) == (schedule.platform, schedule.workspace)


def is_author(actor: Actor, schedule: Schedule) -> bool:
    return (actor.platform, actor.id) == (schedule.platform, schedule.author)


def check_kind(actor: Actor, kind: Kind, act: Act) -> None:
    admit(actor)
    if kind is not Kind.MESSAGE:
        check_agents(actor, f"{act} a {kind}")


def check_agents(actor: Actor, deed: str) -> None:
    """For what an owner can grant."""
    admit(actor)
    if not actor.is_granted:
        check_owner(actor, deed)


def check_admin(actor: Actor, deed: str) -> None:
    admit(actor)
    if actor.role < Role.ADMIN:
        raise NotAllowed(f"Only an admin can {deed}. Ask one.")


def check_owner(actor: Actor, deed: str) -> None:
    admit(actor)
    if not actor.is_owner:
        raise OwnersOnly(f"Only an owner of this bot can {deed}.")


def check_decider(actor: Actor, approval: Approval) -> None:
    if (approval.platform, approval.decider) != (actor.platform, actor.id):
        raise NotAllowed("That question is for someone else. You can make a request of your own.")
    if approval.run_id:
        check_agents(actor, "approve that")


def check_act(actor: Actor, act: Act, schedule: Schedule, readable: bool) -> None:
    """For a schedule that exists. `readable`: the actor can read all its targets and sources."""
    own = is_author(actor, schedule)
    # Someone who is blocked can still stop what is sent to them.
    if (
        act in STOPPING
        and actor.agency is Agency.PERSON
        and actor.role is not Role.OUTSIDER
        and receives(actor, schedule)
    ):
        return
    admit(actor)
    if act is Act.VIEW:
        if not readable and (actor.role < Role.ADMIN or not in_workspace(actor, schedule)):
            raise NotAllowed(f"{schedule.id} belongs to a conversation that you can't read.")
        return
    if act not in STOPPING:
        check_kind(actor, schedule.kind, act)
        if schedule.uses_tools:
            check_agents(actor, f"{act} a schedule that has a gate")
        if schedule.uses_tools and not own:
            check_owner(actor, f"{act} someone else's {schedule.kind}")
    if not own and actor.role < Role.ADMIN:
        raise NotAllowed(f"Only the author of {schedule.id} or an admin can {act} it. Ask one of them.")
    if not readable and act not in STOPPING:
        raise NotAllowed(f"{schedule.id} belongs to a conversation that you can't read. You can pause or cancel it.")


def needs_a_click(actor: Actor, act: Act, schedule: Schedule) -> bool:
    """Rule 1. For an edit, it is asked about the schedule both as it is and as it would be."""
    if actor.agency is not Agency.CONVERSATION or act is Act.VIEW:
        return False
    nearby = all(
        (one.platform, one.id) == (actor.platform, actor.id if one.is_person else actor.channel)
        for one in schedule.targets
    )
    return act in (Act.RUN, Act.PREVIEW) or schedule.uses_tools or bool(schedule.pings) or not nearby


def check_recipient(author: Actor, recipient: Person, role_where_typed: Role) -> bool:
    """Says whether it is only as an owner that they may."""
    if recipient.is_bot:
        raise NotAllowed("I don't schedule messages to bots, myself included. Choose a person or a channel.")
    if recipient.role is Role.OUTSIDER and recipient.id != author.id:
        raise NotAllowed("I only message people who belong to this workspace. Choose a shared channel instead.")
    if recipient.id == author.id:
        return author.standing is Role.OUTSIDER
    return _require(author, role_where_typed, Role.MEMBER, "to other people")


def check_dm_source(author: Actor, person: str) -> None:
    """A DM with the bot holds that person's own reminders, which a grant does not open."""
    if person != author.id:
        check_owner(author, "have the agent read someone else's DM with me")


def check_channel(author: Actor, channel: Channel, access: Access) -> bool:
    """Says whether it is only as an owner that they may."""
    if not access.posts:
        raise NotAllowed(f"You can't post in #{channel.name}, so I can't post there for you. An admin can let you in.")
    protected = channel.protected or any(id in author.policy.protected for id in (channel.id, channel.parent))
    role = max(access.role, Role.MEMBER) if author.has_allowed_role else access.role
    return _require(author, role, Role.ADMIN if protected else Role.MEMBER, f"in #{channel.name}")


def allowed_pings(author: Actor, access: Access, mentions: Sequence[Mention]) -> tuple[str, ...]:
    # Slack does not say who may notify a whole channel, so there it is for admins, and for owners too.
    trusted = author.is_owner and author.platform == "slack"
    tokens = (m.token for m in mentions if m.token in access.pings or (trusted and m.kind is Mentioned.EVERYBODY))
    return tuple(dict.fromkeys(tokens))


def replies_to(schedule: Schedule, at: Address) -> Replies:
    """What happens when someone who is not an owner replies to its agent's post there."""
    someone_elses_dm = at.is_person and at.id != schedule.author and at.id != TERMINAL_USER
    return schedule.options.replies or (Replies.PASSED if someone_elses_dm else Replies.ANSWERED)


def is_for_owners(schedule: Schedule) -> bool:
    return schedule.uses_tools or goes_abroad(schedule)


def takes_an_owner(author: Actor, schedule: Schedule) -> bool:
    return goes_abroad(schedule) or (schedule.uses_tools and not author.is_granted)


def goes_abroad(schedule: Schedule) -> bool:
    return any(target.platform != schedule.platform for target in schedule.targets)


def has_lost_ownership(schedule: Schedule, owners: Collection[str]) -> bool:
    return schedule.needs_owner and schedule.author != "" and schedule.author not in owners


def is_reminder(schedule: Schedule) -> bool:
    """A message that a person sends only to themselves."""
    to = schedule.targets[0]
    return (
        to.is_person
        and to.id in (schedule.author, TERMINAL_USER)
        and len(schedule.places) == 1
        and not schedule.uses_tools
    )


def receives(actor: Actor, schedule: Schedule) -> bool:
    """And nobody else does."""
    audience = schedule.targets + schedule.recipients + schedule.each
    return all(one.is_person and (one.platform, one.id) == (actor.platform, actor.id) for one in audience)


def is_personal(schedule: Schedule) -> bool:
    """It writes to its author, and to nobody else."""
    return all(one.id == schedule.author for one in schedule.targets + schedule.recipients + schedule.each)


def check_in_person(actor: Actor) -> None:
    admit(actor)
    if actor.agency is not Agency.PERSON:
        raise NotAllowed("Only a person can do that, by typing it.")


def check_erasing_oneself(actor: Actor) -> None:
    """A block does not keep a person from their own data, and it outlasts the erasure."""
    check_in_person(replace(actor, policy=actor.policy.model_copy(update={"blocked": ()})))


def check_over(actor: Actor, other: Actor, verb: str) -> None:
    """For what an admin does to a person."""
    check_admin(actor, f"{verb} someone")
    if other.role >= Role.ADMIN:
        check_owner(actor, f"{verb} {'an owner' if other.is_owner else 'an admin'}")


def check_handing_over(giver: Actor, heir: Actor, schedule: Schedule, readable: bool) -> None:
    """`readable`: both can read it. Whether the heir may post there is for the platform to say."""
    if not (giver.is_operator or is_author(giver, schedule)):
        check_admin(giver, "transfer someone else's schedule")
        if schedule.uses_tools:
            check_owner(giver, "transfer someone else's schedule that uses the agent or its tools")
    if not readable:
        whom = "you" if heir.id == giver.id else f"you or {heir.name}"
        raise NotAllowed(f"{schedule.id} belongs to a conversation that {whom} can't read.")
    if is_personal(schedule):
        raise NotAllowed(f"{schedule.id} writes only to its author, so it stays theirs.")
    if not giver.is_operator and takes_an_owner(heir, schedule) and not heir.is_owner:
        raise OwnersOnly(f"Only an owner of this bot can take over that {schedule.kind}.")


def _require(author: Actor, role: Role, needed: Role, where: str) -> bool:
    if role < needed and not author.is_owner:
        who = "an admin" if needed is Role.ADMIN else "a moderator" if author.platform == "discord" else "a full member"
        raise NotAllowed(f"Only {who} can schedule messages {where}. Ask one, or use `remind me` for yourself.")
    return role < needed
