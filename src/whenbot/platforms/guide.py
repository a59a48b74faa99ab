"""What an adapter provides for `whenbot init` and `whenbot doctor`.

Each is found by a `whenbot.guides` entry point, which is called with the settings.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from pathlib import Path
from typing import Any, Protocol


class Verdict(StrEnum):
    FINE = auto()
    WARNING = auto()  # the bot works, less something
    PROBLEM = auto()


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    subject: str
    text: str  # unless it is fine, with the mend


@dataclass(frozen=True, slots=True)
class Token:
    setting: str
    name: str
    directions: str  # how to get one


@dataclass(frozen=True, slots=True)
class Candidate:
    """A person who could be an owner."""

    id: str
    name: str  # with their handle, since names are not unique
    zone: str | None = None  # from their profile, where the platform has one


class Guide(Protocol):
    """Its calls raise only `SettingError` and `PlatformError`. None opens a session that would take a bot's events."""

    platform: str
    tokens: tuple[Token, ...]  # in the order to ask for them; the first is enough for every call but `try_token`
    finding_an_id: str  # how a person finds their own

    def first_step(self) -> str:
        """How to create the app."""

    async def try_token(self, token: Token) -> str:
        """What the token in the settings has proved to be."""

    async def check(self) -> list[Finding]:
        """Of all else that the app needs: scopes, intents, a server to be in."""

    async def clock(self) -> datetime | None:
        """The platform's time at some point during the call, rounded down to a second."""

    async def creator(self) -> Candidate | None:
        """Whoever made the app, where the platform says."""

    async def person(self, id: str) -> Candidate | None:
        """None for a bot, and for anyone who cannot reach this one."""

    async def search(self, text: str) -> Sequence[Candidate]:
        """By id, name or part of a name."""

    async def send(self, person: str, text: str) -> None:
        """A DM, outside the outbox."""


def manifest(platform: str) -> dict[str, Any]:
    package = Path(__file__).parents[1]
    # The wheel carries a copy of the checkout's.
    folder = package / "manifests" if (package / "manifests").is_dir() else package.parents[1] / "manifests"
    found: dict[str, Any] = json.loads((folder / f"{platform}.json").read_bytes())
    return found
