"""Wakes when a URL goes down, and when it is back."""

import asyncio
from datetime import datetime

from whenbot.cards.wording import duration
from whenbot.store.states import GateAnswer
from whenbot.tools.gates import sites
from whenbot.tools.gates.verdicts import Sighting
from whenbot.tools.gates.watching import Look
from whenbot.tools.tool import NoAnswer

PAUSE = 2.0  # seconds before the second try


async def watch(look: Look) -> Sighting:
    name, now, since = sites.named(look), look.watching.reach.now, look.before.get("down_since")
    trouble = await _trouble(look)
    if trouble and not since:
        await asyncio.sleep(PAUSE)
        trouble = await _trouble(look)
    if trouble:
        answer = GateAnswer.SKIP if since else GateAnswer.WAKE
        return Sighting({"down_since": since or now.isoformat()}, f"{name} is down: {trouble}.", answer)
    if since:
        outage = duration(now - datetime.fromisoformat(str(since)))
        return Sighting(
            {"down_since": None}, f"{name} is back up. It was down for about {outage}.", GateAnswer.WAKE, is_relief=True
        )
    return Sighting({"down_since": None}, f"{name} is up.")


async def _trouble(look: Look) -> str | None:
    try:
        status = (await sites.get(look, look.subject)).status
    except NoAnswer as error:
        return str(error).removesuffix(".")
    return f"it answered {status}" if status >= 400 else None
