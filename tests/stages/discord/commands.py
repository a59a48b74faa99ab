"""What Discord accepts as a command, and as suggestions for one."""

import re

from tests.stages.discord.messages import length
from tests.stages.discord.world import demand

SLASH, ON_MESSAGE = 1, 3
STRING, ATTACHMENT = 3, 11


def check(command):
    options = command.get("options", [])
    if command["type"] != SLASH:
        demand(1 <= len(command["name"]) <= 32, "name")
        demand(not command.get("description") and not options, "a menu command has no description or options")
        return
    for named in (command, *options):
        demand(re.fullmatch(r"[\w-]{1,32}", named["name"]) and named["name"] == named["name"].lower(), "name")
        demand(1 <= len(named["description"]) <= 100, "description")
    for option in options:
        demand(not option.get("autocomplete") or (option["type"] == STRING and "choices" not in option), "autocomplete")


def option(command, kind):
    return next(each for each in command["options"] if each["type"] == kind)


def suggested(data):
    demand(len(data["choices"]) <= 25, "choices")
    for choice in data["choices"]:
        demand(1 <= length(choice["name"]) <= 100 and len(choice["value"]) <= 100, "choice")
    return [(choice["name"], choice["value"]) for choice in data["choices"]]
