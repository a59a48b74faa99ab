"""The subcommands that run the bot."""


def chat() -> None:
    """Run the whole bot in this terminal. It needs no tokens, and also reads piped lines."""
    from whenbot.cli.logs import logged
    from whenbot.cli.process import run_bot

    with logged(in_terminal=True):
        run_bot(in_terminal=True)


def serve() -> None:
    """Connect to Slack and Discord, whichever have tokens, until stopped."""
    from whenbot.cli.logs import logged
    from whenbot.cli.process import run_bot

    with logged(in_terminal=False):
        run_bot(in_terminal=False)
