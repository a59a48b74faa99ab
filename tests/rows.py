"""Plants rows in a bot's database, for tests of what only reads them."""

import itertools
from datetime import timedelta

from sqlalchemy import insert

from tests.bot import START
from whenbot.platforms.cards import plain_text
from whenbot.schedules.actors import OPERATOR, identify
from whenbot.store import schedules, tables
from whenbot.store.columns import new_id
from whenbot.store.options import Options
from whenbot.store.records import Place, Schedule
from whenbot.timing import Viewpoint, find_zone, read_phrase

HOUR = timedelta(hours=1)


def shown(card):
    return "".join("".join(map(plain_text, line)) + "\n" for line in card.lines)


class Rows:
    def __init__(self, bot):
        self.database, self.views = bot.database, bot.operations.views
        self._bot, self._stage = bot, bot.stage
        self._slots = (START - 10 * HOUR + timedelta(minutes=n) for n in itertools.count())

    async def actor(self, name=None):
        bot, stage = self._bot, self._stage
        if not name:
            return OPERATOR
        return await identify(bot.adapter, bot.database, bot.settings, stage.workspace, stage.ids[name])

    async def schedule(self, kind="prompt", author="owner", where="eng", when="every hour", private=True, **fields):
        """`fields` are its columns and its options."""
        stage = self._stage
        options = Options(**{name: fields.pop(name) for name in fields.keys() & Options.model_fields})
        new = Schedule(
            **{"workspace": stage.workspace, "text": "keep watch", "created_at": START, "changed_at": START} | fields,
            platform=stage.platform,
            kind=kind,
            author=stage.ids[author],
            rule_json=read_phrase(when, Viewpoint(START, find_zone("America/New_York"))).dumps(),
            options_json=options.dumps(),
            targets=(Place(platform=stage.platform, id=stage.ids[where], private=private),),
        )
        (added,) = await self.database.write(schedules.add, [new])
        return await self.database.read(schedules.get, added.id)

    async def run(self, of, outcome="succeeded", **columns):
        """Each is due a minute after the one before. With no outcome, it is still running."""
        at = next(self._slots)
        row = {"schedule_id": of.id, "platform": of.platform, "kind": of.kind, "trigger": "slot", "slot": at}
        state = {"status": "done", "outcome": outcome, "finished_at": at} if outcome else {"status": "running"}
        return await self._add(tables.run, row | state | {"created_at": at} | columns)

    async def delivery(self, run_id, at, status="sent"):
        row = dict.fromkeys(("platform", "workspace", "channel", "thread", "post_json"), "")
        row |= {"run_id": run_id, "is_person": False, "recovers": False, "due_at": at}
        await self._add(tables.delivery, row | {"status": status, "finished_at": at})

    async def charge(self, schedule_id, dollars, **columns):
        row = {"run_id": "", "schedule_id": schedule_id, "for_members": False, "at": START, "assumed": False}
        await self._add(tables.charge, row | {"input_tokens": 100, "output_tokens": 10, "dollars": dollars} | columns)

    async def _add(self, table, row):
        id = new_id()
        await self.database.write(lambda connection: connection.execute(insert(table), row | {"id": id}))
        return id
