"""Schedules as files, in and out. Each format gives and takes the same rows."""

from whenbot.schedules.exchange.exporting import exported_rows, withheld
from whenbot.schedules.exchange.formats import Format
from whenbot.schedules.exchange.importing import Importer
from whenbot.schedules.exchange.plans import Plan
from whenbot.schedules.exchange.rows import Sheet

__all__ = ["Format", "Importer", "Plan", "Sheet", "exported_rows", "withheld"]
