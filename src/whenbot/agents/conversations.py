"""The errand of answering someone. The agent has that person's rights, and knows only what that place may see."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from whenbot.agents import briefs
from whenbot.agents.distilling import Distilling
from whenbot.agents.jobs import Jobs
from whenbot.agents.prompts import CARRIED_TOKENS, within
from whenbot.agents.turns import Errand
from whenbot.config.definitions import AgentDefinition
from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter
from whenbot.schedules import limits, references, rights, shaping
from whenbot.schedules.actors import Actor, Agency, identify, viewpoint_of
from whenbot.schedules.circles import Circle
from whenbot.schedules.hosts import hosts_in
from whenbot.schedules.operations import Operations
from whenbot.schedules.saved_flows import SavedFlows
from whenbot.schedules.vetting import readable_of
from whenbot.store import remarks, runs, schedules, switches
from whenbot.store.database import Database
from whenbot.store.options import Options
from whenbot.store.records import Place, Remark, Run, Schedule
from whenbot.store.remarks import Talk
from whenbot.timing import find_zone
from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach

_REMEMBERED = timedelta(days=7)
_LOOK_BACK = timedelta(days=7)


@dataclass(frozen=True)
class Conversations:
    database: Database
    settings: Settings
    operations: Operations
    clock: Callable[[], datetime]

    async def speaker(self, adapter: Adapter, run: Run) -> Actor:
        """As the platform knows them now."""
        talk = Talk.of(run)
        actor = await identify(adapter, self.database, self.settings, talk.workspace, run.person or "")
        rights.admit(actor)
        actor = replace(actor, channel=talk.channel, thread=talk.thread, in_public=talk.in_public)
        return replace(actor, agency=Agency.CONVERSATION)

    async def errand_for(self, adapter: Adapter, actor: Actor, run: Run, journal: Journal, now: datetime) -> Errand:
        talk = Talk.of(run)
        said = await self.database.read(remarks.before, talk.conversation, run.id, now - _REMEMBERED)
        viewpoint = await self.database.read(viewpoint_of, actor, run.created_at)
        own_zone = viewpoint.zone
        reach = Reach(
            actor.platform,
            actor.workspace,
            actor.id,
            own_zone or find_zone(self.settings.timezone),
            now,
            Options(tools=()),
            Circle("", frozenset()),
            (),
            (),
            _LOOK_BACK,
        )
        agent, tools = AgentDefinition(), []
        if actor.uses_agents:
            words = "\n".join([*(one.text for one in said if not one.by_bot), talk.text])
            reach = await self._owners_reach(adapter, actor, reach, words, await self._about(talk, actor))
            reach = replace(reach, link=talk.link)
            agent = await self.database.read(switches.agent, self.settings.definitions, reach.options.agent)
            flows, ids = SavedFlows(self.database, self.operations), [one.id for one in said]
            tools = [Distilling(flows, actor, talk, ids, words, journal, self.clock, now.astimezone(reach.zone)).tool()]
        brief = briefs.for_conversation(reach, agent, actor.name, talk.in_public, own_zone is not None)
        earlier = within(CARRIED_TOKENS, _exchanges(said))
        if talk.seen:
            post = [("(A schedule ran. They are replying to what you posted.)", False), (talk.seen, True)]
            earlier = within(4 * CARRIED_TOKENS, [post]) + earlier
        jobs = Jobs(self.database, self.operations, actor, viewpoint, talk.answer_at, self.clock)
        return Errand(reach, brief, talk.text, earlier, jobs.tools() + tools)

    async def _about(self, talk: Talk, actor: Actor) -> Schedule | None:
        """The speaker's own schedule, if they are replying to its result."""
        for run in await self.database.read(runs.get_many, [talk.about]) if talk.about else ():
            schedule = await self.database.read(schedules.get, run.schedule)
            if rights.is_author(actor, schedule) and schedule.options.agent in self.settings.definitions.agent_names:
                return schedule
        return None

    async def _owners_reach(
        self, adapter: Adapter, actor: Actor, reach: Reach, words: str, about: Schedule | None
    ) -> Reach:
        here = Place(platform=actor.platform, id=actor.id, is_person=True)
        if actor.in_public:
            channel = await adapter.channel(actor.workspace, actor.channel)
            here = Place(platform=actor.platform, id=actor.channel, private=channel is None or channel.private)
        named = references.channels_in(words, actor.platform, actor.channel if actor.in_public else "")
        named += tuple(one for one in (about.sources if about else ()) if not one.is_person)
        sources = await readable_of(adapter, actor, named[-limits.SOURCES :])
        sources = tuple(one for one in sources if not actor.in_public or not one.private or one.id == here.id)
        options = about.options if about else Options()
        return replace(
            reach,
            options=Options(agent=options.agent, tools=options.tools),
            circle=Circle.of(sources, [here], confined=True),
            hosts=hosts_in(words) + (shaping.hosts_of(about) if about else ()),
            sources=sources,
        )


def _exchanges(said: list[Remark]) -> list[list[tuple[str, bool]]]:
    """Each opens with the person's words, as providers require."""
    exchanges: list[list[tuple[str, bool]]] = []
    for one in said:
        if not one.by_bot:
            exchanges.append([])
        if exchanges:
            exchanges[-1].append((one.text, one.by_bot))
    return exchanges
