"""What every subcommand that uses the database starts with."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from whenbot.config.errors import BadInput, SettingError
from whenbot.config.settings import Settings, load_settings
from whenbot.schedules.operations import Operations
from whenbot.store.database import Database
from whenbot.timing import find_zone, zone_name

if TYPE_CHECKING:
    from whenbot.tools.toolbox import Toolbox

T = TypeVar("T")


@dataclass(frozen=True)
class Offline:
    """The operations with no platform connected. A running bot notices what they write."""

    operations: Operations
    database: Database
    settings: Settings
    now: datetime


def checked_settings() -> Settings:
    settings = load_settings()
    try:
        zone = find_zone(settings.timezone)
    except BadInput as error:
        raise SettingError(f"WHENBOT_TIMEZONE is not right. {error}") from None
    return settings.model_copy(update={"timezone": zone_name(zone)})


def offline(work: Callable[[Offline], Awaitable[T]]) -> T:
    async def run() -> T:
        settings = checked_settings()
        with closing(Database(settings.database)) as database:

            @cache
            def toolbox() -> "Toolbox":
                # Only a prompt needs it, and it takes longer to import than most commands take to run.
                from whenbot.tools.toolbox import Toolbox

                return Toolbox(database, settings)

            operations = Operations(database, settings, {}, lambda schedule: toolbox().check(schedule))
            return await work(Offline(operations, database, settings, database.now()))

    return asyncio.run(run())
