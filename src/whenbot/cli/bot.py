"""The subcommands that run the bot."""

import logging


def chat() -> None:
    """Run the whole bot in this terminal. It needs no tokens, and also reads piped lines."""
    from whenbot.cli.process import run_bot

    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    run_bot(in_terminal=True)


def serve() -> None:
    """Connect to Slack and Discord, whichever have tokens, until stopped."""
    from whenbot.cli.process import run_bot

    log_as_a_service()
    run_bot(in_terminal=False)


def log_as_a_service() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("whenbot").setLevel(logging.INFO)
