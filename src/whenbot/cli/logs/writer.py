"""Writes from a thread of its own, so that whatever reads the log cannot hold up a post by reading slowly."""

import logging
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import TextIO

_BACKLOG = 20_000  # lines
_LAST_WAIT = 2.0


class Writer(logging.Handler):
    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream = stream
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._dropped = 0
        self._thread = threading.Thread(target=self._write, name="whenbot-log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        if self._lines.qsize() >= _BACKLOG:
            self._dropped += 1
            return
        if self._dropped:
            record.earlier_lines_dropped, self._dropped = self._dropped, 0
        try:
            self._lines.put(self.format(record))
        except Exception:
            self.handleError(record)

    def finish(self) -> None:
        self._lines.put(None)
        self._thread.join(_LAST_WAIT)

    def _write(self) -> None:
        while (line := self._lines.get()) is not None:
            with suppress(OSError, ValueError):
                self._stream.write(f"{line}\n")
                self._stream.flush()
