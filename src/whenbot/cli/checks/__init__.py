"""`whenbot doctor`: runs every check at once, and prints the findings in a fixed order."""

import asyncio
from collections import Counter
from dataclasses import replace

from whenbot.cards.wording import plural
from whenbot.cli import telling
from whenbot.cli.checks.dashboard import check_dashboard
from whenbot.cli.checks.database import check_database
from whenbot.cli.checks.models import check_models
from whenbot.cli.checks.platforms import check_platforms
from whenbot.cli.checks.services import check_services
from whenbot.cli.checks.settings import check_settings
from whenbot.cli.checks.verdicts import limited
from whenbot.cli.salvage import salvage
from whenbot.config.secrecy import Secrets
from whenbot.platforms.guide import Verdict

_LAST_RESORT = 120.0  # each check within these has a shorter limit of its own


async def examine() -> bool:
    """Whether there is no problem."""
    found = salvage()
    checks = {
        "Settings": check_settings,
        "Platforms": check_platforms,
        "Database": check_database,
        "Dashboard": check_dashboard,
        "Model": check_models,
        "MCP servers": check_services,
    }
    running = [asyncio.create_task(limited(name, check(found), _LAST_RESORT)) for name, check in checks.items()]
    secrets, counts = Secrets(found.settings), Counter[Verdict]()
    for task in running:
        for finding in await task:
            counts[finding.verdict] += 1
            telling.show(replace(finding, text=secrets.hidden(finding.text)))
    troubles = [plural(counts[one], one) for one in (Verdict.PROBLEM, Verdict.WARNING) if counts[one]]
    telling.say(f"\n{' and '.join(troubles) or 'All is well'}.")
    return not counts[Verdict.PROBLEM]
