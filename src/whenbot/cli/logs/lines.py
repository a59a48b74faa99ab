"""Makes one line of a record. Only wording that Whenbot wrote itself is kept, since any other may quote a person."""

import json
import logging
import re
import sys
import traceback
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Literal

from whenbot.agents.spending import TurnFailed
from whenbot.config.errors import SettingError, StoreUnavailable
from whenbot.config.log_fields import log_fields
from whenbot.config.secrecy import Secrets
from whenbot.platforms.posts import PlatformError

_QUOTING_NOBODY = (SettingError, StoreUnavailable, PlatformError, TurnFailed)
_OF_EVERY_RECORD = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_BARE = re.compile(r"[\w./:+-]+", re.ASCII)
_FRAMES = 12


class Lines(logging.Formatter):
    def __init__(self, style: Literal["logfmt", "json", "plain"], secrets: Secrets) -> None:
        super().__init__()
        self._shape = style
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        # The logger that the Slack SDK is handed has our name, but not a module's.
        ours = record.name.startswith("whenbot") and record.name in sys.modules
        message = self._secrets.hidden(_message(record) if ours else _librarys_message(record))
        details: dict[str, object] = {**log_fields.get({})}
        if ours:
            details |= {name: value for name, value in vars(record).items() if name not in _OF_EVERY_RECORD}
        else:
            details |= {"logger": record.name, "source": f"{record.filename}:{record.lineno}"}
        if record.exc_info and (error := record.exc_info[1]):
            details |= {"error": self._secrets.hidden(_described(error)), "trace": _trace(error)}
        details = {name: value for name, value in details.items() if value not in (None, "")}
        if self._shape == "plain":
            return f"{message} {_logfmt(details)}".strip()
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        fields = {"time": time, "level": record.levelname.lower(), "msg": message, **details}
        return json.dumps(fields, default=str) if self._shape == "json" else _logfmt(fields)


def _message(record: logging.LogRecord) -> str:
    values = tuple(_described(one) if isinstance(one, BaseException) else one for one in record.args or ())
    return str(record.msg) % values if values else str(record.msg)


def _librarys_message(record: logging.LogRecord) -> str:
    """Its template, unfilled. One with no values has been filled in already, and so is left out."""
    return f"A library reported: {record.msg}" if record.args else "A library reported a problem."


def _described(error: BaseException) -> str:
    if isinstance(error, _QUOTING_NOBODY):
        return str(error)
    codes = [f"{name} {n}" for name in ("status", "code", "errno") if isinstance(n := vars(error).get(name), int)]
    return ", ".join([type(error).__name__, *codes])


def _trace(error: BaseException) -> str:
    """The innermost frame first."""
    frames = [(PurePath(frame.f_code.co_filename), line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return " ".join(f"{path.parent.name}/{path.name}:{line}" for path, line in frames[: -_FRAMES - 1 : -1])


def _logfmt(fields: dict[str, object]) -> str:
    texts = ((name, str(value)) for name, value in fields.items())
    return " ".join(f"{name}={text if _BARE.fullmatch(text) else _quoted(text)}" for name, text in texts)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
