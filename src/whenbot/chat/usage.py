"""Shows how to use a command that was typed without what it needs."""

import re
from typing import NoReturn

from whenbot.chat.pending import Pending
from whenbot.chat.selections import END
from whenbot.chat.visit import Unread, Visit
from whenbot.config.errors import BadInput

_USAGES = {
    "grant|revoke": "`grant @person` lets them use agents, and `revoke @person` ends that.",
    "block|unblock": "`block @person` refuses their requests here, and `unblock @person` takes them again.",
    "protect|unprotect": "`protect #channel` keeps it for admins, and `unprotect #channel` opens it again.",
    r"transfer|take\s+over": "Try `take over ID`, `transfer ID to @person` or `transfer @person to me`.",
    "erase": "Say whose data: `erase me`, or `erase @person`. I ask before I erase anything.",
    "quota": "`quota members 50` limits each member's schedules, and `quota members default` undoes that.",
    "log": "`log #channel` sets the log channel, and `log off` ends it. `audit` shows who changed what.",
    "search": "Say what to look for in the schedules' names and text, as in `search payroll`.",
    r"export\s+(?:as\s+)?(?:json|xml|xlsx?|excel|ics|pdf|txt|text|tsv|yml)": "I can `export yaml` or `export csv`.",
}
WORDS = re.compile(rf"(?:{'|'.join(f'({words})' for words in _USAGES)}){END}", re.IGNORECASE)


async def answer(visit: Visit, said: re.Match[str], pending: Pending) -> NoReturn:
    usage = next(usage for usage, typed in zip(_USAGES.values(), said.groups(), strict=True) if typed)
    # Under an agent's post, one word may be the answer to its question.
    raise (Unread if visit.replying else BadInput)(usage)
