"""Gives a schedule its targets, its settings and what follows from its text, without asking a platform."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from pydantic import JsonValue

from whenbot.config.errors import BadInput, concerning
from whenbot.platforms.mentions import without_channel_labels
from whenbot.platforms.posts import File
from whenbot.schedules import late, limits, references, rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.clauses import Clauses, write_clauses
from whenbot.schedules.flows import named_texts
from whenbot.schedules.hosts import hosts_in
from whenbot.store.options import Options, Watch
from whenbot.store.records import EACH_PERSON, Place, Schedule
from whenbot.store.states import Kind, Status

_OF_ROUTINES = {"actions", "hours"}
_OF_MODELS = {"context", "tools", "budget", "saved", "each"}
_NOT_FOR = {
    Kind.MESSAGE: _OF_ROUTINES | _OF_MODELS | {"recipients", "allow"},
    Kind.FLOW: _OF_ROUTINES | _OF_MODELS,
    Kind.PROMPT: _OF_ROUTINES,
    Kind.ROUTINE: {"each"},
}
_WORDS = {"each": "for each", "recipients": "may message", "hours": "active hours"}


def with_targets(actor: Actor, schedule: Schedule, written: Sequence[str]) -> Schedule:
    with concerning("to"):
        targets = _places(actor, written, limits.TARGETS, "targets")
    # A schedule belongs to one platform, which runs it: its author's, or for the operator its first target's.
    home = schedule.platform or actor.platform or targets[0].platform
    if not schedule.workspace and targets[0].platform != home:
        raise BadInput(f"This schedule belongs to {home.title()}, so its first target must be there.")
    return schedule.but(platform=home, targets=targets)


def with_clauses(actor: Actor, schedule: Schedule, clauses: Clauses, files: tuple[File, ...] | None = None) -> Schedule:
    if clauses.options.get("gate"):
        rights.check_agents(actor, "set a gate")
    changes: dict[str, object] = {}
    if clauses.options:
        changes["options_json"] = schedule.options.model_copy(update=clauses.options).dumps()
    if clauses.name is not None:
        limits.check_name(clauses.name)
        changes["name"] = clauses.name
    given = {"description": clauses.description, "above": clauses.above, "replaces": clauses.replaces, "files": files}
    if extras := {name: value for name, value in given.items() if value is not None}:
        limits.check_extras(changed := schedule.extras.model_copy(update=extras))
        changes["extras_json"] = changed.dumps()
    if clauses.heads_up is not None:
        changes["heads_up"] = clauses.heads_up or None
    if clauses.late is not None:
        changes["late_limit"] = late.read_policy(clauses.late)
    if clauses.recipients is not None:
        changes["recipients"] = _places(actor, clauses.recipients, limits.RECIPIENTS, "people and channels to message")
    if clauses.each is not None:
        changes["each"] = _places(actor, clauses.each, limits.EACH, "people and groups", groups=True)
    return _unlabelled(schedule.but(**changes) if changes else schedule)


def completed(actor: Actor, schedule: Schedule) -> Schedule:
    """With its sources, and once its parts are known to fit together."""
    check_settings(schedule)
    if not schedule.uses_tools:
        return schedule.but(sources=()) if schedule.sources else schedule
    schedule = _unlabelled(schedule)  # a saved prompt's text has only now been filled in
    if any(one.platform != schedule.platform for one in schedule.recipients + schedule.each):
        how = " Give it a target there, with --to." if actor.is_operator else ""
        raise BadInput(f"The people that it messages or runs for must be on its own platform.{how}")
    if schedule.each:
        _check_for_each(schedule)
    target, words = schedule.targets[0], _owners_words(schedule)
    # For a saved schedule, "this channel" still means where it was first typed.
    here = actor.channel if actor.channel and not schedule.id else schedule.origin
    here = here or ("" if target.is_person else target.id)
    partner = EACH_PERSON if schedule.each else target.id if target.is_person and len(schedule.targets) == 1 else ""
    return schedule.but(sources=references.sources_of(words, schedule.platform, here, partner))


def hosts_of(schedule: Schedule) -> tuple[str, ...]:
    """Those that its owner named."""
    return tuple(dict.fromkeys([*hosts_in(_owners_words(schedule)), *schedule.options.hosts]))


def write_settings(schedule: Schedule) -> str:
    """As `read_clauses` reads them, less its name and late policy."""
    recipients, each = ([references.write_place(one) for one in role] for role in (schedule.recipients, schedule.each))
    return "; ".join(write_clauses(schedule.options, recipients, each))


def for_one(schedule: Schedule, person: str) -> Schedule:
    """A schedule for each of several people, as it runs for one of them."""
    them = Place(platform=schedule.platform, id=person, is_person=True)
    return schedule.but(
        targets=(them,),
        each=(),
        sources=tuple(them if one.id == EACH_PERSON else one for one in schedule.sources),
        confirmed=tuple(person if id == EACH_PERSON else id for id in schedule.confirmed),
    )


def copy_of(actor: Actor, original: Schedule, now: datetime) -> Schedule:
    """The actor's, and paused so that nothing goes out twice. Whoever pressed Stop is left out of it too."""
    if all(target.id in original.declined for target in original.targets):
        raise BadInput(f"{original.targets[0].name or 'Its recipient'} pressed Stop, so I have made no copy.")
    past = {"id": "", "name": "", "reason": "", "failures": 0, "causes_told": (), "version": 1, "ran_now_at": None}
    times = {"next_slot": None, "resume_at": None, "paused_at": now, "created_at": now, "changed_at": now}
    whose = {} if actor.is_operator else {"author": actor.id, "workspace": actor.workspace}
    return original.but(status=Status.PAUSED, typed_in_public=False, **past, **times, **whose)


def as_prompt(routine: Schedule) -> Schedule:
    plain = routine.options.model_copy(update=Options().model_dump(include=_OF_ROUTINES))
    return routine.but(kind=Kind.PROMPT, options_json=plain.dumps())


def check_settings(schedule: Schedule) -> None:
    exact = schedule.kind is Kind.MESSAGE and not schedule.is_watcher
    if schedule.extras.files and not exact:
        raise BadInput("Only a message with words of its own can carry files. Send it again without them.")
    if schedule.extras.above and exact:
        raise BadInput("`above` is for a result. In a message, put the line in its text.", about="above")
    if not (schedule.options_json or schedule.recipients or schedule.each):
        return
    given = {
        *schedule.options.model_dump(exclude_defaults=True),
        *(r for r in ("recipients", "each") if getattr(schedule, r)),
    }
    if schedule.kind is Kind.MESSAGE and "gate" not in given:
        raise BadInput(
            "A message with no gate has only the settings `name`, `description`, `late`, `heads-up`, "
            "`replace previous` and `test first`."
        )
    if wrong := sorted(given & _NOT_FOR[schedule.kind]):
        raise BadInput(f"A {schedule.kind} has no `{_WORDS.get(wrong[0], wrong[0])}` setting.", about=wrong[0])


def _check_for_each(schedule: Schedule) -> None:
    if schedule.recipients:
        raise BadInput("A prompt for each person writes only to that person. Use `for each` or `may message`.")
    if any(not (one.is_person or one.is_group) for one in schedule.each):
        raise BadInput("`for each` takes people, roles and user groups, and not channels.")
    target, *others = schedule.targets
    if others or not target.is_person or schedule.author not in ("", target.id):
        raise BadInput("Each person gets their own result, and you get the summary. Leave out the place, or say `me`.")


def _places(actor: Actor, written: Sequence[str], most: int, what: str, groups: bool = False) -> tuple[Place, ...]:
    if len(written) > most:
        raise BadInput(f"That names {len(written):,} {what}, and a schedule can have {most}.")
    return tuple(dict.fromkeys(references.target_of(actor, one, groups) for one in written))


def _unlabelled(schedule: Schedule) -> Schedule:
    """A channel's label serves only to read a target. Slack gives it in some requests alone, and it may be private."""
    if "<#" not in schedule.text + schedule.options_json + schedule.extras_json:
        return schedule
    options, extras = schedule.options, schedule.extras
    steps = _without_labels(options.model_dump(mode="json", include={"gate", "context", "routes"}))
    typed = Options.model_validate(steps)
    options = options.model_copy(update={name: getattr(typed, name) for name in typed.model_fields_set})
    lines = {name: without_channel_labels(getattr(extras, name)) for name in ("description", "above")}
    return schedule.but(
        text=without_channel_labels(schedule.text),
        options_json=options.dumps(),
        extras_json=extras.model_copy(update=lines).dumps(),
    )


def _without_labels(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {key: _without_labels(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_labels(item) for item in value]
    return without_channel_labels(value) if isinstance(value, str) else value


def _owners_words(schedule: Schedule) -> str:
    """Those that name what it may read and fetch."""
    options, gate = schedule.options, schedule.options.gate
    words = [schedule.text] if schedule.kind.uses_a_model else named_texts(options.flow) if options.flow else []
    steps = [*options.context, *([gate.step] if gate and gate.step and gate.watch is Watch.TOOL else [])]
    words += [text for step in steps for text in _texts(step.arguments)]
    # Of a URL, only its host: a #fragment is no channel.
    words += [one if gate.watch is Watch.CHANNEL else one.partition("#")[0] for one in gate.subjects] if gate else []
    return "\n".join(words)


def _texts(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
