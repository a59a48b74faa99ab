"""The subcommands that add, show and change schedules."""

from pathlib import Path
from typing import Annotated

import typer

from whenbot.cli.completion import references

Reference = Annotated[str, typer.Argument(metavar="ID", help="The schedule's id or name.", autocompletion=references)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON array, with everything.")]


def add(
    request: Annotated[list[str], typer.Argument(help="As in chat: remind me tomorrow at 9am to stretch")],
    to: Annotated[str | None, typer.Option(help="Like slack:C0123 or discord:4567. Default: the terminal.")] = None,
    name: Annotated[str, typer.Option(help="A name to use in place of its id.")] = "",
    tz: Annotated[str | None, typer.Option(help="The time zone. Default: WHENBOT_TIMEZONE.")] = None,
    late: Annotated[str, typer.Option(help="How late it may be sent: always, never, or like '2 hours'.")] = "",
    file: Annotated[list[Path] | None, typer.Option(exists=True, dir_okay=False, help="A file to attach.")] = None,
) -> None:
    """Schedule a message, watcher, prompt, routine or flow."""
    from whenbot.cli import console, setup

    setup.offline(lambda offline: console.add(offline, " ".join(request), to, name, tz, late, file or []))


def list_schedules(
    ended: Annotated[bool, typer.Option("--all", help="Include finished and cancelled schedules.")] = False,
    to: Annotated[str, typer.Option(help="Only those to this place, like slack:#eng or slack:C0123.")] = "",
    author: Annotated[str, typer.Option(help="Only this person's, like slack:U0123.")] = "",
    kind: Annotated[str, typer.Option(help="message, prompt, routine or flow.")] = "",
    status: Annotated[str, typer.Option(help="active, paused, finished or cancelled.")] = "",
    search: Annotated[str, typer.Option(help="Words in the name, description or text.")] = "",
    as_json: Json = False,
) -> None:
    """List schedules, the soonest first."""
    from whenbot.cli import console, selections, setup

    wanted = selections.Wanted(to, author, kind, search, status or "all" * (ended or as_json))
    setup.offline(lambda offline: console.list_schedules(offline, wanted, as_json))


def history(
    reference: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only this schedule's.", autocompletion=references)
    ] = None,
    as_json: Json = False,
    everything: Annotated[bool, typer.Option("--all", help="Show each check that found nothing, too.")] = False,
) -> None:
    """Show the latest runs, and why any did not go out."""
    from whenbot.cli import console, setup

    setup.offline(lambda offline: console.history(offline, reference, as_json, everything))


def show(reference: Reference) -> None:
    """Show one schedule."""
    _apply("view", reference)


def run(reference: Reference) -> None:
    """Have the running bot send a schedule now. Its next time stays as it is."""
    _apply("run", reference)


def preview(reference: Reference) -> None:
    """Have the running bot try a schedule, and show the result only to its author."""
    _apply("preview", reference)


def change(
    reference: Reference, settings: Annotated[list[str], typer.Argument(help="As in chat: 'budget $5; agent analyst'")]
) -> None:
    """Change a schedule's settings."""
    from whenbot.cli import console, setup

    setup.offline(lambda offline: console.change(offline, reference, " ".join(settings)))


def result(reference: Reference) -> None:
    """Print a prompt's latest result."""
    from whenbot.cli import console, setup

    setup.offline(lambda offline: console.result(offline, reference))


def memory(
    words: Annotated[list[str] | None, typer.Argument(help="Words to search for.")] = None,
    forget: Annotated[str | None, typer.Option(metavar="ID", help="Remove a note, or all of a schedule's.")] = None,
) -> None:
    """List, search or forget the agents' notes."""
    from whenbot.cli import console, setup

    setup.offline(lambda offline: console.memory(offline, " ".join(words or ()), forget))


def pause(
    reference: Reference,
    until: Annotated[str, typer.Option(help="When it goes on by itself, like 'Jan 6' or 'for 2 days'.")] = "",
) -> None:
    """Pause a schedule."""
    _apply("pause", reference, until)


def skip(reference: Reference) -> None:
    """Skip a schedule's next time."""
    _apply("skip", reference)


def undo(reference: Reference) -> None:
    """Take back a cancel, or the latest skip."""
    _apply("undo", reference)


def duplicate(reference: Reference) -> None:
    """Make a paused copy of a schedule."""
    _apply("duplicate", reference)


def resume(reference: Reference) -> None:
    """Resume a schedule from its next time, with no backlog."""
    _apply("resume", reference)


def cancel(reference: Reference) -> None:
    """Cancel a schedule."""
    _apply("cancel", reference)


def stop(reference: Reference) -> None:
    """Stop the run of a prompt that is under way."""
    _apply("stop", reference)


def health() -> None:
    """Say what is overdue or stuck, and why. Exits with 1 if anything is."""
    from whenbot.cli import console, setup

    if not setup.offline(console.health):
        raise typer.Exit(1)


def _apply(act: str, reference: str, until: str = "") -> None:
    from whenbot.cli import console, setup

    setup.offline(lambda offline: console.apply(offline, act, reference, until))
