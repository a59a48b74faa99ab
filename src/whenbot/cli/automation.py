"""The subcommands for flows, routines and the report."""

import json
import sys
from collections.abc import Awaitable, Callable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from whenbot.cli.completion import references

if TYPE_CHECKING:
    from whenbot.cli.setup import Offline
    from whenbot.schedules.saved_flows import SavedFlows

T = TypeVar("T")

flow = typer.Typer(
    help="Keep and run flows: fixed tool steps, with no model.", no_args_is_help=True, rich_markup_mode=None
)
Name = Annotated[str, typer.Argument(help="The flow's name, or NAME@VERSION.")]


def report(
    days: Annotated[int | None, typer.Option(help="How far back to look. Default: 30.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Show success, lateness, spend and what gates saved, for each agent and schedule."""
    from whenbot.cards.reports import as_json as figures
    from whenbot.cards.reports import report_card
    from whenbot.cli import console, setup
    from whenbot.schedules import reports
    from whenbot.schedules.actors import OPERATOR

    period = reports.DAYS if days is None else days
    found = setup.offline(lambda at: reports.report(at.database, at.operations.views, OPERATOR, period, at.now))
    if as_json:
        print(json.dumps(figures(found)))
    else:
        console.print_card(report_card(found, None))


def routines(
    switch: Annotated[Literal["on", "off"] | None, typer.Argument(help="Start or stop them all.")] = None,
) -> None:
    """Show the health of each agent's routines."""
    from whenbot.cards.heartbeats import heartbeats_card
    from whenbot.cli import console, setup
    from whenbot.schedules.actors import OPERATOR
    from whenbot.schedules.heartbeats import heartbeats
    from whenbot.schedules.switching import Switching

    async def show(at: "Offline") -> None:
        switching = Switching(at.database, at.settings, at.operations)
        on = await switching.routines_on(OPERATOR, switch == "on" if switch else None, at.now)
        beats = await heartbeats(at.database, at.operations.views, OPERATOR, at.now)
        console.print_timed(at, heartbeats_card(beats, on, at.now, None))

    setup.offline(show)


def wake(
    reference: Annotated[
        str, typer.Argument(metavar="[ID]", help="A routine's id, name or agent.", autocompletion=references)
    ] = "",
) -> None:
    """Have the running bot run a routine now."""
    from whenbot.cli import console, setup
    from whenbot.schedules.actors import OPERATOR
    from whenbot.schedules.switching import Switching

    async def run(at: "Offline") -> None:
        await console.apply(
            at, "run", await Switching(at.database, at.settings, at.operations).to_wake(OPERATOR, reference)
        )

    setup.offline(run)


@flow.command("list")
def list_flows() -> None:
    """List the flows, each with its newest version."""
    from whenbot.schedules.actors import OPERATOR

    for name, version in _with_flows(lambda flows, _: flows.newest(OPERATOR)).items():
        print(f"{name}@{version}")


@flow.command("import")
def import_flow(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A flow, in YAML.")]) -> None:
    """Check a flow, and save it as the newest version of its name."""
    from whenbot.cards.flows import flow_saved_card
    from whenbot.cli import console, files
    from whenbot.schedules.actors import OPERATOR

    source = files.read_text(file)
    console.print_card(flow_saved_card(*_with_flows(lambda flows, at: flows.save(OPERATOR, source, at.now))))


@flow.command("export")
@flow.command("show")
def show_flow(name: Name) -> None:
    """Print a flow's YAML."""
    from whenbot.schedules.actors import OPERATOR

    sys.stdout.buffer.write(_with_flows(lambda flows, _: flows.get(OPERATOR, name)).source.rstrip().encode() + b"\n")


@flow.command()
def forget(name: Name) -> None:
    """Remove a flow that no schedule runs."""
    from whenbot.schedules.actors import OPERATOR

    _with_flows(lambda flows, _: flows.forget(OPERATOR, name))
    print(f"Forgot {name}.")


@flow.command("run")
def run_flow(
    name: Name,
    parameters: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")] = None,
    to: Annotated[str | None, typer.Option(help="Have the running bot post it there. Default: show it here.")] = None,
    settings: Annotated[str, typer.Option(help="As in chat, like 'allow git_commit'.")] = "",
) -> None:
    """Run a flow once."""
    from whenbot.cli import console, setup
    from whenbot.cli.flow_run import run_here
    from whenbot.schedules.actors import OPERATOR
    from whenbot.schedules.clauses import read_clauses
    from whenbot.schedules.proposals import Proposal
    from whenbot.store.states import Kind
    from whenbot.timing import Rule
    from whenbot.timing.patterns import Once

    # The shell has taken the quotes off a value with spaces in it.
    pairs = (one.partition("=") for one in parameters or ())
    given = (
        key + sign + (json.dumps(value, ensure_ascii=False) if " " in value else value) for key, sign, value in pairs
    )
    text = " ".join([name, *given])

    async def run(at: "Offline") -> None:
        rule = Rule(at.settings.timezone, Once(at.now))
        just_before = at.now - timedelta(seconds=1)
        proposal = Proposal(Kind.FLOW, rule, text, console.places(to), just_before, read_clauses(settings))
        if to:
            queued = await at.operations.create(OPERATOR, proposal, at.now)
            print(f"Queued as {queued.id}. It is sent while the bot is running.")
        else:
            await run_here(at, await at.operations.prepare(OPERATOR, proposal, at.now))

    setup.offline(run)


def _with_flows(use: "Callable[[SavedFlows, Offline], Awaitable[T]]") -> T:
    from whenbot.cli import setup
    from whenbot.schedules.saved_flows import SavedFlows

    return setup.offline(lambda at: use(SavedFlows(at.database, at.operations), at))
