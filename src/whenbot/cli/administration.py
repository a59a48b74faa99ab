"""The subcommands for many schedules at once, for people, and for the audit trail."""

from typing import Annotated

import typer

from whenbot.cli.completion import references

Person = Annotated[str, typer.Argument(metavar="PERSON", help="Like slack:U0123 or discord:4567.")]
To = Annotated[str, typer.Option(help="Only those that post there, like slack:#eng or slack:C0123.")]
By = Annotated[str, typer.Option(help="Only this author's, like slack:U0123.")]
OfKind = Annotated[str, typer.Option(help="Only this kind: message, prompt, routine or flow.")]
Search = Annotated[str, typer.Option(help="Only those with all these words in their name, description or text.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def pause_all(
    to: To = "",
    author: By = "",
    kind: OfKind = "",
    search: Search = "",
    until: Annotated[str, typer.Option(help="When they start again, like '6 Jan at 2pm' or 'for 2 days'.")] = "",
    yes: Yes = False,
) -> None:
    """Pause many schedules."""
    from whenbot.cli import operator, selections, setup

    setup.offline(lambda offline: operator.pause(offline, selections.Wanted(to, author, kind, search), until, yes))


def resume_all(to: To = "", author: By = "", kind: OfKind = "", search: Search = "", yes: Yes = False) -> None:
    """Resume many schedules, but none that Whenbot or its own author paused, or that never started."""
    from whenbot.cli import operator, selections, setup

    setup.offline(lambda offline: operator.resume(offline, selections.Wanted(to, author, kind, search), yes))


def transfer(
    what: Annotated[
        str,
        typer.Argument(
            metavar="ID|PERSON", help="A schedule, or an author like slack:U0123.", autocompletion=references
        ),
    ],
    to: Annotated[str, typer.Option(metavar="PERSON", help="The new author.")],
    yes: Yes = False,
) -> None:
    """Give a schedule, or all of one person's, another author. The running bot then checks their rights."""
    from whenbot.cli import operator, setup

    setup.offline(lambda offline: operator.transfer(offline, what, to, yes))


def grant(person: Person) -> None:
    """Let a person use agents, for their own schedules."""
    from whenbot.cli import operator, setup

    setup.offline(lambda offline: operator.grant(offline, person))


def revoke(person: Person) -> None:
    """End a grant, and pause the schedules that relied on it."""
    from whenbot.cli import operator, setup

    setup.offline(lambda offline: operator.revoke(offline, person))


def audit(
    about: Annotated[
        str, typer.Argument(metavar="[ID|PERSON]", help="Only this schedule's or person's.", autocompletion=references)
    ] = "",
    limit: Annotated[int, typer.Option(min=1, help="How many changes to show.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON array, with everything.")] = False,
) -> None:
    """Show who changed what, the latest first."""
    from whenbot.cli import operator, setup

    setup.offline(lambda offline: operator.audit(offline, about, limit, as_json))


def erase(person: Person, yes: Yes = False) -> None:
    """Erase a person's data in every workspace."""
    from whenbot.cli import operator, setup

    setup.offline(lambda offline: operator.erase(offline, person, yes))


def add_to(app: typer.Typer) -> None:
    for command in (pause_all, resume_all, transfer, grant, revoke, audit, erase):
        app.command()(command)
