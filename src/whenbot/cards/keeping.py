"""The cards that show agents, their notes, saved prompts and a stored result."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from whenbot.cards import wording
from whenbot.cards.answers import prose
from whenbot.config.definitions import AgentDefinition
from whenbot.config.settings import Settings
from whenbot.platforms.cards import Card, Code, Line, Moment, Strong
from whenbot.store.records import Note, Run, Schedule

NOTES_SHOWN = 10
_LINES = 12


def agents_card(settings: Settings, agents: Mapping[str, AgentDefinition], today: float) -> Card:
    defined = settings.definitions
    lines: list[Line] = []
    for name in defined.agent_names[:_LINES]:
        agent = agents[name]
        names = ", ".join(defined.tools_of(agent)) or "no tools"
        about = " · ".join(filter(None, [agent.description, agent.model or settings.model or "no model", names]))
        lines.append((Code(name), f" {wording.shorten(about, 190)}"))
    if others := defined.agent_names[_LINES:]:
        lines.append((wording.shorten(f"Also {', '.join(others)}", 200),))
    lines.append((Strong("Spent today"), f": {wording.dollars(today)} of {wording.dollars(defined.limits.day)}"))
    return Card("Agents", lines=tuple(lines))


def notes_card(notes: Sequence[Note], hidden: int, limit: int | None = NOTES_SHOWN) -> Card:
    lines: list[Line] = []
    for note in notes[:limit]:
        text = " ".join(note.text.split())
        made = Moment(note.created_at, f"{note.created_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC")
        source = f" · {note.agent}, in {note.schedule_id or 'a conversation'} · "
        lines.append((Code(note.short_id), f" {wording.shorten(text, 160) if limit else text}", source, made))
    if limit and len(notes) > limit:
        lines.append(prose(f"And {len(notes) - limit:,} more. Search them with `memory WORDS`."))
    if hidden:
        lines.append((f"Not shown: {wording.plural(hidden, 'note')} from conversations that you can't read.",))
    lines.append(
        prose("`memory forget ID` removes a note, or all of a schedule's." if notes else "There are no notes.")
    )
    return Card("Memory", lines=tuple(lines))


def prompts_card(prompts: Mapping[str, str]) -> Card:
    names = list(prompts)
    lines: list[Line] = [
        (Code(name), f" {wording.shorten(' '.join(prompts[name].split()), 100)}") for name in names[:_LINES]
    ]
    if names[_LINES:]:
        lines.append((wording.shorten(f"Also {', '.join(names[_LINES:])}", 1_000),))
    lines.append(prose("Save one with `prompts save NAME: TEXT`, and use it with `prompt WHEN: use NAME`."))
    return Card("Saved prompts", lines=tuple(lines))


def prompt_saved_card(name: str, followers: Mapping[str, str]) -> Card:
    return Card(f"Saved {name}", lines=(prose(f"Use it with `prompt WHEN: use {name}`."), *followers_lines(followers)))


def followers_lines(followers: Mapping[str, str]) -> Iterator[Line]:
    if changed := [id for id, trouble in followers.items() if not trouble]:
        yield (wording.shorten(f"These now use it as it is: {', '.join(changed)}.", 500),)
    if left := {id: trouble for id, trouble in followers.items() if trouble}:
        yield (wording.shorten(f"These keep their old text: {', '.join(left)}.", 500),)
        yield prose(next(iter(left.values())))


def result_card(schedule: Schedule, run: Run, now: datetime) -> Card:
    line = (Code(schedule.id), " ", wording.moment(run.due_at, schedule, now), f": {run.state.replace('_', ' ')}")
    return Card("Latest result", lines=(line,), typed=run.result or "")
