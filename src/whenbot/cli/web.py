"""The subcommands for the dashboard and the API."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from whenbot.cli.setup import Offline
    from whenbot.schedules.passes import Passes

token = typer.Typer(help="Make, list and revoke tokens for the HTTP API.", no_args_is_help=True)


def web() -> None:
    """Serve the dashboard and the API alone, until stopped. It sends nothing and answers no chat."""
    from whenbot.cli.logs import logged
    from whenbot.cli.process import run_site

    with logged(in_terminal=False):
        run_site()


def dashboard() -> None:
    """Print a link that signs you in to the dashboard as the operator. It works once, within ten minutes."""
    from whenbot.cli.setup import offline
    from whenbot.schedules.actors import OPERATOR

    print(offline(lambda it: _passes(it).link(OPERATOR, it.now)))


@token.command()
def new(name: Annotated[str, typer.Argument(help="What will use it.")]) -> None:
    """Print a new token with the operator's rights. It is shown only this once."""
    from whenbot.cli.setup import offline
    from whenbot.schedules.actors import OPERATOR

    print(offline(lambda it: _passes(it).new_token(OPERATOR, name, it.now)))


@token.command("list")
def list_tokens() -> None:
    """List everybody's tokens."""
    from whenbot.cli.setup import offline
    from whenbot.schedules.actors import OPERATOR

    lines = [
        f"{one.id}  {one.created_at:%Y-%m-%d}  {one.holder}  {one.name}"
        for one in offline(lambda it: _passes(it).tokens(OPERATOR))
    ]
    print("\n".join(lines) or "There are no tokens. `whenbot token new NAME` makes one.")


@token.command()
def revoke(id: Annotated[str, typer.Argument(help="From `whenbot token list`.")]) -> None:
    """End a token at once."""
    from whenbot.cli.setup import offline
    from whenbot.schedules.actors import OPERATOR

    print(f"Revoked “{offline(lambda it: _passes(it).revoke(OPERATOR, id, it.now)).name}”.")


def _passes(offline: "Offline") -> "Passes":
    from whenbot.schedules.passes import Passes

    return Passes(offline.database, offline.settings, {})
