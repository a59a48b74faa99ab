"""Checks the settings, `.env` and `whenbot.toml`."""

import os
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from whenbot.cli.salvage import ENV_FILE, TOML_FILE, Salvage
from whenbot.platforms.guide import Finding, Verdict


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
    for name, value in dotenv_values(file, encoding="utf-8-sig").items():
        if value and name not in found.faults and os.environ.get(name) != value:
            doubts.append(f"{name} has another value in this shell, which wins over .env. Run: unset {name}")
    return doubts
