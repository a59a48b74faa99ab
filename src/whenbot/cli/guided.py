"""The subcommands that set the bot up, and check it."""

import logging

import typer


def init() -> None:
    """Set up Slack or Discord, an owner and a model, step by step. It can be run again."""
    _without_logs()
    try:
        from whenbot.cli.walkthrough import walk

        done = walk()
    except (KeyboardInterrupt, EOFError) as stop:
        print("\nStopped. All that passed its check is saved, and `whenbot init` will offer it again.")
        raise typer.Exit(1 if isinstance(stop, EOFError) else 130) from None
    if not done:
        raise typer.Exit(1)


def doctor() -> None:
    """Check the whole installation, and say how to mend it. Changes nothing. Exits with 1 on a problem."""
    import asyncio

    from whenbot.cli.checks import examine

    _without_logs()
    if not asyncio.run(examine()):
        raise typer.Exit(1)


def _without_logs() -> None:
    """Each failure is told in our own words."""
    logging.basicConfig(handlers=[logging.NullHandler()])
