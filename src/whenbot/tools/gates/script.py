"""Asks a script that the operator put in the gates folder."""

import json
import os
import sys
from pathlib import Path

from pydantic import JsonValue
from pydantic_core import from_json

from whenbot.config.errors import BadInput
from whenbot.store.states import GateAnswer
from whenbot.tools.aside import aside
from whenbot.tools.gates import processes
from whenbot.tools.gates.findings import fenced, literal
from whenbot.tools.gates.verdicts import FINDINGS, GateBroken, Sighting, steady
from whenbot.tools.gates.watching import Look, in_thread
from whenbot.tools.tool import Values

_ANSWERS = (GateAnswer.WAKE, GateAnswer.SKIP, GateAnswer.SAY)


def command(home: Path, name: str) -> list[str]:
    """The name is only compared with those in the folder, so it cannot lead out of it."""
    try:
        scripts = sorted(one for one in (home / "gates").iterdir() if one.is_file() and not one.name.startswith("."))
    except OSError:
        scripts = []
    found = [one for one in scripts if one.name == name] or [one for one in scripts if one.stem == name]
    if not found:
        there = f"There are: {', '.join(one.name for one in scripts[:30])}." if scripts else "It has none."
        raise BadInput(f"There is no script called “{name[:64]}” in the gates folder. {there}")
    if len(found) > 1:
        raise BadInput(f"“{name}” could be {' or '.join(one.name for one in found)}. Write the whole name.")
    path = found[0].absolute()
    if path.suffix == ".py":
        return [sys.executable, str(path)]
    if not os.access(path, os.X_OK):
        raise BadInput(f"The script {path.name} is not executable. Run `chmod +x` on it.")
    return [str(path)]


async def watch(look: Look) -> Sighting:
    assert look.gate.step
    words = await in_thread(command, look.watching.home, look.subject)
    given = await in_thread(_given, look, look.gate.step.arguments)
    return await look.probe(look.gate.step, lambda: _ask(look, words, given))


async def _ask(look: Look, words: list[str], given: bytes) -> Sighting:
    return await in_thread(_sighting, look, *await aside(processes.run(words, given)))


def _given(look: Look, arguments: Values) -> bytes:
    reach = look.watching.reach
    now = reach.now.astimezone(reach.zone).isoformat(timespec="seconds")
    given = {"state": look.before.get("state"), "arguments": arguments, "now": now, "schedule": reach.schedule_id}
    return f"{json.dumps(given)}\n".encode()


def _sighting(look: Look, status: int, output: bytes, errors: str) -> Sighting:
    def broken(what: str) -> GateBroken:
        cause = steady(look.watching.secrets.hidden(errors).strip().rpartition("\n")[2])
        return GateBroken(f"The script {look.subject} {what}." + (f" It said: {cause}" if cause else ""))

    if status:
        raise broken(f"ended with status {status}" if status > 0 else f"was ended by signal {-status}")
    try:
        said = look.watching.secrets.hidden_in(from_json(output, allow_inf_nan=False))
    except ValueError:
        said = None
    if not isinstance(said, dict):
        raise broken('did not print one JSON object, like {"answer": "skip"}')
    if said.get("answer") not in _ANSWERS:
        raise broken("did not answer wake, skip or say")
    state: Values = {"state": said.get("state", look.before.get("state"))}
    if len(json.dumps(state)) > look.room:
        raise broken(f"returned a state of more than {look.room:,} characters")
    answer, findings = GateAnswer(str(said["answer"])), said.get("findings")
    if findings is None or not str(findings).strip():
        return Sighting(state, f"The script {literal(look.subject)} answered {answer}.", answer)
    if answer is GateAnswer.SKIP or not look.before:
        return Sighting(state, findings if isinstance(findings, str) else literal(json.dumps(findings)))
    return Sighting(state, _markdown(findings), answer)


def _markdown(findings: JsonValue) -> str:
    """A script's own words are the operator's, and so may be Markdown."""
    text = findings.strip() if isinstance(findings, str) else json.dumps(findings, ensure_ascii=False, indent=2)
    text = text if len(text) <= FINDINGS else f"{text[:FINDINGS]}…"
    return text if isinstance(findings, str) else fenced(text.split("\n"), "json")
