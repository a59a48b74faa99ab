"""Prints prose and findings to fit the terminal, and never breaks a link."""

import shutil
import sys
import textwrap

import typer

from whenbot.platforms.cards import printable
from whenbot.platforms.guide import Finding, Verdict

_COLOURS = {Verdict.FINE: "green", Verdict.WARNING: "yellow", Verdict.PROBLEM: "red"}
_WIDEST = 110
_MARGIN = 9


def say(text: str = "") -> None:
    typer.echo(_wrapped(text, ""))


def heading(text: str) -> None:
    typer.secho(f"\n{text}", bold=True)


def show(finding: Finding, label: str = "") -> None:
    lines = _wrapped(f"{finding.subject}: {finding.text}", " " * _MARGIN)
    typer.echo(typer.style(f"{label or finding.verdict:{_MARGIN}}", _COLOURS[finding.verdict]) + lines[_MARGIN:])


def _wrapped(text: str, indent: str) -> str:
    width = min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else sys.maxsize
    wrapper = textwrap.TextWrapper(width, indent, indent, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, printable(text).split("\n")))
