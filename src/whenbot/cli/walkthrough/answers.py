"""The settings as they stand, and `.env`, where they are kept."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from dotenv import dotenv_values, set_key, unset_key

from whenbot.cli.salvage import salvage
from whenbot.cli.telling import say
from whenbot.config.errors import SettingError
from whenbot.config.model import KEYS
from whenbot.config.secrecy import Secrets
from whenbot.config.settings import ENV_FILE, TOML_FILE, Settings, load_settings, setting_names

_ASKED_AGAIN = ("WHENBOT_OWNERS", "WHENBOT_COMMAND", "WHENBOT_MODEL_URL", "WHENBOT_TIMEZONE")
_PLAIN = re.compile(r"[\w.,:/@+=-]+")  # written without quotes, which `docker --env-file` would keep


class Answers:
    def __init__(self) -> None:
        self.file = Path(ENV_FILE).absolute()
        self._shell = dict(os.environ)
        found = salvage()
        self.mistaken = found.faults
        for name, fault in self.mistaken.items():
            if name not in (*_ASKED_AGAIN, TOML_FILE):
                raise SettingError(fault)
            say(Secrets(found.settings).hidden(f"{fault}\n"))
        if not os.access(self.file.resolve().parent, os.W_OK):
            raise SettingError(f"Cannot write {self.file}. Run this in a folder of your own.")

    @property
    def settings(self) -> Settings:
        return load_settings()

    @contextmanager
    def trying(self, values: Mapping[str, str]) -> Iterator[Settings]:
        """Raises `SettingError` if one of them has the wrong form."""
        before = {name: os.environ.get(name, "") for name in values}
        os.environ.update(values)
        try:
            yield load_settings()
        finally:
            os.environ.update(before)

    def save(self, values: Mapping[str, str]) -> None:
        """An empty value removes the setting."""
        try:
            # dotenv replaces the file with a temporary one that starts private, and then takes this mode.
            self.file.touch(0o600)
            self.file.chmod(0o600)
            encoding = "utf-8-sig" if self.file.read_bytes().startswith(codecs.BOM_UTF8) else "utf-8"
            saved = self._saved()
            for name, value in values.items():
                if value and value != saved.get(name):
                    quoting = "never" if _PLAIN.fullmatch(value) else "always"
                    set_key(self.file, name, value, quoting, encoding=encoding, follow_symlinks=True)
                elif not value and name in saved:
                    unset_key(self.file, name, encoding=encoding, follow_symlinks=True)
        except OSError as error:
            raise SettingError(f"Cannot write {self.file}: {error.strerror}.") from None
        os.environ.update(values)
        for name, value in values.items():
            if self._shell.get(name, value) != value:
                say(f"{name} has another value in this shell, which wins over .env. Afterwards, run: unset {name}")

    def only_in_shell(self) -> list[str]:
        names = setting_names()
        names += [key for provider, key in KEYS.items() if (self.settings.model or "").startswith(f"{provider}:")]
        saved = self._saved()
        return [name for name in names if os.environ.get(name) and not saved.get(name)]

    def _saved(self) -> Mapping[str, str | None]:
        return dotenv_values(self.file, encoding="utf-8-sig")
