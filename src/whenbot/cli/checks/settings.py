"""Checks the settings, `.env` and `whenbot.toml`."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from whenbot.cli.salvage import Salvage
from whenbot.config.settings import ENV_FILE, TOML_FILE, setting_names
from whenbot.platforms.guide import Finding, Verdict

_ALIKE = 0.82


async def check_settings(found: Salvage) -> list[Finding]:
    file, toml = Path(ENV_FILE).absolute(), found.settings.home / TOML_FILE
    findings = [Finding(Verdict.PROBLEM, "Settings", text) for text in found.faults.values()]
    if file.is_file() and ENV_FILE not in found.faults:
        findings += [Finding(Verdict.WARNING, "Settings", text) for text in _doubts(file, found)]
    sources = ", ".join(["the environment", *(str(one) for one in (file, toml) if os.path.isfile(one))])
    return findings or [Finding(Verdict.FINE, "Settings", f"Read from {sources}.")]


def _doubts(file: Path, found: Salvage) -> list[str]:
    doubts = []
    if os.name == "posix" and file.stat().st_mode & 0o077:
        doubts.append(f"Other users of this machine can get at your tokens. Run: chmod 600 {file}")
    with file.open(encoding="utf-8-sig") as stream:
        unread = [one.original for one in parse_stream(stream) if one.error]
    for text, line in unread:
        blank_before = text[: len(text) - len(text.lstrip())].count("\n")
        doubts.append(f"Line {line + blank_before} of .env is ignored. Write it as NAME=value, and close any quotes.")
    values = dotenv_values(file, encoding="utf-8-sig")
    for name, value in values.items():
        if value and name not in found.faults and os.environ.get(name) != value:
            doubts.append(f"{name} has another value in this shell, which wins over .env. Run: unset {name}")
    return [*doubts, *_misspelt(values, found.settings.home / TOML_FILE)]


def _misspelt(names: Iterable[str], toml: Path) -> Iterator[str]:
    """The file may also hold what a model, a server in `whenbot.toml` or Docker needs, under any name."""
    known = setting_names()
    definitions = toml.read_text("utf-8", "replace") if os.path.isfile(toml) and os.access(toml, os.R_OK) else ""
    for name in names:
        if name.upper() in known or name in re.findall(r"\w+", definitions):
            continue
        near = get_close_matches(name.upper(), known, 1, _ALIKE)
        if near or name.upper().startswith("WHENBOT_"):
            mend = f"Did you mean {near[0]}?" if near else "Correct it or remove it."
            yield f"{name} in .env is not a setting, so it is ignored. {mend}"
