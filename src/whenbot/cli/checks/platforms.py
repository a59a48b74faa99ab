"""Checks each platform's tokens, app, owners and clock."""

import asyncio

from whenbot.cli.checks.clock import check_clock
from whenbot.cli.checks.verdicts import has_problem, limited, together, unchecked
from whenbot.cli.guides import guides, has_tokens, tokenless
from whenbot.cli.salvage import Salvage
from whenbot.platforms.guide import Finding, Guide, Token, Verdict
from whenbot.platforms.posts import Fault, PlatformError


async def check_platforms(found: Salvage) -> list[Finding]:
    if used := [guide for guide in guides(found.settings).values() if has_tokens(guide)]:
        mend = "Run `whenbot init` to add its token, or take them out of WHENBOT_OWNERS."
        return await together(_check_platform(guide, found) for guide in used) + [
            Finding(Verdict.WARNING, platform.title(), f"It has an owner but no token. {mend}")
            for platform in tokenless(found.settings)
            if found.settings.owners_on(platform)
        ]
    text = "No token is set, so only `whenbot chat` works. Run `whenbot init`, or go to the folder that has your .env."
    return [Finding(Verdict.PROBLEM, "Platforms", text)]


async def check_token(guide: Guide, token: Token) -> list[Finding]:
    subject = f"{guide.platform.title()} {token.name.lower()}"

    async def check() -> list[Finding]:
        try:
            return [Finding(Verdict.FINE, subject, await guide.try_token(token))]
        except PlatformError as error:
            if error.fault is not Fault.RETRY:
                raise
            mend = f"Check the network, any proxy and {guide.platform.upper()}_API_URL if it is set, and try again."
            return [Finding(Verdict.PROBLEM, subject, f"{error} {mend}")]

    return await limited(subject, check())


async def _check_platform(guide: Guide, found: Salvage) -> list[Finding]:
    name = guide.platform.title()
    # The usual address is no stand-in for a wrong one: the token was not meant for it.
    if (address := f"{guide.platform.upper()}_API_URL") in found.faults:
        return unchecked(name, address)
    tried = await asyncio.gather(*(check_token(guide, token) for token in guide.tokens))
    tokens = [finding for findings in tried for finding in findings]
    if has_problem(tried[0]):
        return tokens + unchecked(f"{name} app, owners and clock", f"the {guide.tokens[0].name.lower()}")
    rest = (
        limited(f"{name} app", guide.check()),
        limited(f"{name} owners", _check_owners(guide, found)),
        limited("Clock", check_clock(name, guide.clock)),
    )
    return tokens + await together(rest)


async def _check_owners(guide: Guide, found: Salvage) -> list[Finding]:
    subject = f"{guide.platform.title()} owners"
    if "WHENBOT_OWNERS" in found.faults:
        return unchecked(subject, "WHENBOT_OWNERS")
    if not (ids := found.settings.owners_on(guide.platform)):
        text = "There is none, so nobody there can schedule a prompt. Run `whenbot init` to pick one."
        return [Finding(Verdict.WARNING, subject, text)]
    gone = "is not a person whom the bot can reach. Run `whenbot init` to pick again, or correct WHENBOT_OWNERS."
    return [
        Finding(Verdict.FINE, subject, f"{id} is {person.name}.")
        if person
        else Finding(Verdict.PROBLEM, subject, f"{id} {gone}")
        for id, person in zip(ids, await asyncio.gather(*map(guide.person, ids)), strict=True)
    ]
