"""Compares this machine's clock with one that the bot's work depends on."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from whenbot.platforms.guide import Finding, Verdict

_WARNING = timedelta(seconds=5)
_PROBLEM = timedelta(seconds=60)


async def check_clock(name: str, read: Callable[[], Awaitable[datetime | None]]) -> list[Finding]:
    before, theirs, after = datetime.now(UTC), await read(), datetime.now(UTC)
    if theirs is None:
        return [Finding(Verdict.WARNING, "Clock", f"{name} gave no time. Let any proxy pass the Date header.")]
    # Theirs was read at some point in between, and perhaps rounded down, so a slow answer is no sign of a wrong clock.
    ahead, behind = before - theirs - timedelta(seconds=1), theirs - after
    if (gap := max(ahead, behind)) < _WARNING:
        return [Finding(Verdict.FINE, "Clock", f"It agrees with {name}'s.")]
    text = (
        f"This machine's is {gap.total_seconds():,.0f} seconds {'ahead of' if ahead > behind else 'behind'} {name}'s. "
        "Switch on network time wherever it is wrong. On Linux: sudo timedatectl set-ntp true"
    )
    return [Finding(Verdict.PROBLEM if gap >= _PROBLEM else Verdict.WARNING, "Clock", text)]
