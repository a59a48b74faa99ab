"""Sets the day's budget in `whenbot.toml`, and leaves the rest of that file as it was written."""

import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile

import tomlkit

from whenbot.cards.wording import dollars
from whenbot.cli.telling import say
from whenbot.cli.walkthrough import asking
from whenbot.config.definitions import Limits, load_definitions
from whenbot.config.errors import SettingError
from whenbot.config.settings import TOML_FILE


def set_budget(home: Path) -> None:
    file = home / TOML_FILE
    try:
        limits = load_definitions(file).limits
    except SettingError as error:
        say(f"\nThe budget cannot be set yet. {error}")
        return
    say()
    day = _ask(limits.day)
    try:
        _write(file.resolve(), int(day) if day.is_integer() else day)
    except OSError as error:
        raise SettingError(f"Cannot write {file}: {error.strerror}. Check WHENBOT_HOME.") from None
    say(
        f"The limits are {dollars(day)} a day, {dollars(limits.run)} a run, and {dollars(limits.month)} a month for "
        f"each schedule. They are in {file}."
    )


def _ask(default: float) -> float:
    while True:
        answer = asking.ask("The most to spend on models in a day, in US dollars", f"{default:.10g}")
        try:
            return Limits(day=float(answer.strip("$ "))).day
        except ValueError:
            say("Type an amount from 0 to 1000000, like 5 or 0.50.")


def _write(file: Path, day: float) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(0o600)
    document = tomlkit.parse(file.read_bytes().decode("utf-8-sig"))
    if document.setdefault("limits", tomlkit.table()).get("day") == day:
        return
    document["limits"]["day"] = day
    with NamedTemporaryFile(dir=file.parent, delete=False) as new:
        new.write(document.as_string().encode())
    shutil.copymode(file, new.name)
    Path(new.name).replace(file)
