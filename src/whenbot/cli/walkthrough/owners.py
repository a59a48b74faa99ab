"""Picks a platform's owners."""

import asyncio

from whenbot.cli.telling import say
from whenbot.cli.walkthrough import asking
from whenbot.cli.walkthrough.answers import Answers
from whenbot.platforms.guide import Candidate, Guide
from whenbot.platforms.posts import PlatformError

_SHOWN = 9


def pick_owners(answers: Answers, guide: Guide) -> Candidate | None:
    """The one who is to get the first message."""
    say("\nOwners may schedule AI prompts, which spend your model budget.")
    while True:
        try:
            return _pick_owners(answers, guide)
        except PlatformError as error:
            say(str(error))
            if not asking.again():
                return None


def _pick_owners(answers: Answers, guide: Guide) -> Candidate | None:
    settings, prefix = answers.settings, f"{guide.platform}:"
    owners = list(settings.owners)
    if people := {id: asyncio.run(guide.person(id)) for id in settings.owners_on(guide.platform)}:
        say(f"Now: {', '.join(one.name if one else f'{id} (not found)' for id, one in people.items())}.")
        first = next(filter(None, people.values()), None)
        choice = asking.choose(["Keep that", "Add an owner", "Replace with one owner"], 0 if first else 2)
        if choice == 0:
            return first
        if choice == 2:
            owners = [owner for owner in owners if not owner.startswith(prefix)]
    creator = asyncio.run(guide.creator())
    if (
        creator
        and prefix + creator.id not in owners
        and asking.agree(f"{creator.name} made the app. Is that the owner?")
    ):
        picked: Candidate | None = creator
    else:
        picked = _search(guide)
    if picked:
        answers.save({"WHENBOT_OWNERS": ",".join(dict.fromkeys([*owners, prefix + picked.id]))})
    return picked


def _search(guide: Guide) -> Candidate | None:
    while (text := asking.ask(f"The owner's name or id on {guide.platform.title()}, or {asking.SKIP}")) != asking.SKIP:
        try:
            found = asyncio.run(guide.search(text.removeprefix(f"{guide.platform}:").strip("<@>") or text))
        except PlatformError as error:
            say(f"{error} Try again, or give the id. {guide.finding_an_id}")
            continue
        if not found:
            say(f"I found no such person. Try the start of the name, or the id. {guide.finding_an_id}")
            continue
        if len(found) > _SHOWN:
            say(f"These are the first {_SHOWN} of {len(found):,}.")
        # Anyone can take another's name, so even a single match is shown before it gets an owner's rights.
        labels = [f"{one.name}, {one.id}" for one in found[:_SHOWN]]
        if (at := asking.choose([*labels, "Search again"], 0 if len(found) == 1 else None)) < len(labels):
            return found[at]
    return None
