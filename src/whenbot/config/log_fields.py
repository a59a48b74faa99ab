"""The ids that a task's log lines carry, whichever layer writes them. A single line gives its own as `extra`."""

from collections.abc import Mapping
from contextvars import ContextVar

log_fields: ContextVar[Mapping[str, str | None]] = ContextVar("log_fields")
