"""Imports and exports as the operator does, on a test's clock."""

from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.exchange import Format, Importer, exported_rows
from whenbot.timing import Viewpoint, find_zone


async def carried_out(bot, text, format="csv", zone="UTC"):
    importer = Importer(bot.operations, OPERATOR, Viewpoint(bot.now, find_zone(zone)))
    plan = await importer.plan(Format(format).read(text.encode()))
    await importer.save(plan)
    return plan


async def import_into(bot, text, format="csv", zone="UTC"):
    plan = await carried_out(bot, text, format, zone)
    return len(plan.added), len(plan.changed), plan.unchanged


async def export_from(bot, format="csv"):
    rows = await exported_rows(bot.database, bot.operations.views, OPERATOR, bot.now)
    return Format(format).write(rows, False).decode()
