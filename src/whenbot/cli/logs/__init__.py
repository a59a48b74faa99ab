"""The log of a running process."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from whenbot.cli.logs.lines import Lines
from whenbot.cli.logs.writer import Writer
from whenbot.cli.salvage import salvage
from whenbot.cli.setup import checked_settings
from whenbot.config.errors import WhenbotError
from whenbot.config.secrecy import Secrets

log = logging.getLogger(__name__)


@contextmanager
def logged(in_terminal: bool) -> Iterator[None]:
    """In a terminal it shares the screen with a conversation, so it says only what the person must know."""
    settings, root, writer = checked_settings(), logging.getLogger(), Writer(sys.stderr)
    # A fault in whenbot.toml is told by whatever needs the file.
    secrets = Secrets(salvage().settings)
    writer.setFormatter(Lines(settings.log or ("plain" if in_terminal else "logfmt"), secrets))
    root.addHandler(writer)
    root.setLevel(logging.ERROR if in_terminal else logging.WARNING)
    logging.getLogger("whenbot.cli.site").setLevel(logging.WARNING if in_terminal else logging.INFO)
    logging.getLogger("whenbot").setLevel(logging.NOTSET if in_terminal else logging.INFO)
    # Warnings, and the report of a log call that failed, would otherwise go straight to stderr with their values.
    logging.captureWarnings(True)
    logging.raiseExceptions = False
    try:
        yield
    except WhenbotError:
        raise
    except Exception:
        log.critical("Whenbot has stopped on a fault of its own.", exc_info=True)
        sys.exit(1)
    finally:
        logging.captureWarnings(False)
        root.removeHandler(writer)
        writer.finish()
