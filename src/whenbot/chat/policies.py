"""The words that change a workspace's rules, and what one person may do. Their answers are always private."""

import re
from dataclasses import dataclass

from whenbot.cards import wording
from whenbot.cards.administration import settings_card
from whenbot.cards.answers import prose
from whenbot.chat.pending import Pending
from whenbot.chat.selections import CHANNEL, END, SOMEONE, channel_reference
from whenbot.chat.visit import Unread, Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.cards import Card, Line
from whenbot.platforms.events import Reply
from whenbot.platforms.mentions import Mention, Mentioned, mentions_in
from whenbot.schedules.people import People
from whenbot.schedules.policies import Policies, role_names
from whenbot.timing import find_holidays

# Each is the whole of what was typed, so "block out Friday" and "protect the branch at noon" are none of them.
WORDS = re.compile(
    r"(?:(?P<admin>admin)"
    rf"|(?P<deed>grant|revoke|block|unblock)\s+(?P<person>{SOMEONE})"
    r"|(?:allow|(?P<disallow>disallow))\s+(?:role\s+(?=<?@)|(?=<@&))(?P<role><@&?\w+(?:\|[^<>\n]*)?>|@[\w.-]+)"
    rf"|(?:protect|(?P<unprotect>unprotect))\s+(?P<protected>{CHANNEL})"
    r"|quota\s+(?P<whose>[a-z]+?)s?\s+(?:(?P<quota>\d[\d,]{0,11})|default)"
    r"|holidays\s+(?P<holidays>[^\s\d]+(?:\s+[^\s\d]+){0,4}?)"
    rf"|log\s+(?P<log>off|{CHANNEL})){END}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PolicyCommands:
    policies: Policies
    people: People

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        if said["admin"]:
            return visit.privately(settings_card(await self.policies.overview(visit.actor)))
        changes = {"deed": self._person, "role": self._role, "protected": self._channel, "whose": self._quota}
        changes |= {"holidays": self._holidays, "log": self._log}
        change = next(change for part, change in changes.items() if said[part])
        return visit.privately(Card(lines=(await change(visit, said),)))

    async def _person(self, visit: Visit, said: re.Match[str]) -> Line:
        actor, now, person = visit.actor, visit.now, _picked(said["person"], Mentioned.PERSON)
        match said["deed"].lower():
            case "grant":
                await self.people.grant(actor, actor.platform, person.id, now)
                news = "can now schedule prompts, routines and flows of their own, and talk to the agent, at your cost."
            case "revoke":
                paused = await self.people.revoke(actor, actor.platform, person.id, now)
                news = f"can no longer use agents. I paused {wording.plural(paused, 'schedule')} of theirs."
            case "block":
                paused = await self.people.block(actor, person.id, now)
                news = f"can no longer use me here. I paused {wording.plural(paused, 'schedule')} of theirs."
                if await self.people.has_grant(actor.platform, person.id):
                    news += " Their grant to use agents still stands elsewhere, until an owner ends it with `revoke`."
            case _:
                await self.people.unblock(actor, person.id, now)
                news = "can use me again. Their schedules stay paused until they say `resume all`."
        return (person, *prose(f" {news}"))

    async def _role(self, visit: Visit, said: re.Match[str]) -> Line:
        role = _picked(said["role"], Mentioned.GROUP) if visit.actor.platform == "discord" else None
        await self.policies.allow_role(visit.actor, role.id if role else "", not said["disallow"], visit.now)
        if said["disallow"]:
            return (role or "", " no longer lets people schedule. I'll pause any schedules that relied on it.")
        return ("People with ", role or "", " can now schedule messages wherever they can post, as moderators can.")

    async def _channel(self, visit: Visit, said: re.Match[str]) -> Line:
        reference = channel_reference(visit.actor, said["protected"])
        id = await self.policies.protect(visit.actor, reference, not said["unprotect"], visit.now)
        channel = Mention(Mentioned.CHANNEL, id)
        if said["unprotect"]:
            return (channel, " is no longer protected. Authors can resume what was paused there.")
        return ("Only admins can now schedule in ", channel, ". I'll pause anyone else's there, and tell them.")

    async def _quota(self, visit: Visit, said: re.Match[str]) -> Line:
        roles = {name: role for role, name in role_names(visit.actor.platform).items()}
        if (name := f"{said['whose'].lower()}s") not in roles:
            raise BadInput(f"There is a quota for each of these: {', '.join(roles)}. Try `quota members 50`.")
        wanted = int(said["quota"].replace(",", "")) if said["quota"] else None
        quota = await self.policies.set_quota(visit.actor, roles[name], wanted, visit.now)
        return (f"{name.title()} can now have {wording.plural(quota, 'schedule')} each. Nobody loses any they have.",)

    async def _holidays(self, visit: Visit, said: re.Match[str]) -> Line:
        off = said["holidays"].lower() == "off"
        if (holidays := None if off else find_holidays(said["holidays"])) is None and not off:
            raise Unread(f"I don't know the holidays of “{said['holidays'][:80]}”. Try `holidays Germany`.")
        await self.policies.set_holidays(visit.actor, holidays, visit.now)
        meaning = f"now means those of {holidays.name}" if holidays else "no longer means any one country's"
        return (f"“Holidays” {meaning}. Schedules that already exist keep their own.",)

    async def _log(self, visit: Visit, said: re.Match[str]) -> Line:
        reference = None if said["log"].lower() == "off" else channel_reference(visit.actor, said["log"])
        if not (id := await self.policies.set_log(visit.actor, reference, visit.now)):
            return prose("The log channel is off. `audit` still shows every change.")
        return ("I'll post pauses, failures and new channel schedules in ", Mention(Mentioned.CHANNEL, id), ".")


def _picked(written: str, kind: Mentioned) -> Mention:
    """Never by name, which anyone can take."""
    for mention in mentions_in(written):
        if mention.kind is kind:
            return mention
    what = "role" if kind is Mentioned.GROUP else "person"
    raise BadInput(f"I can't tell which {what} that is. Pick one from the list that opens when you type @.")
