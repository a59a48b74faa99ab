"""The words for import and export. Their answers are always private."""

import asyncio
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter
from sqlalchemy import Connection

from whenbot.cards import wording
from whenbot.cards.actions import Answer
from whenbot.cards.answers import prose, remark_card
from whenbot.chat.pending import Pending
from whenbot.chat.visit import Visit
from whenbot.config.errors import BadInput
from whenbot.platforms.adapter import Adapter
from whenbot.platforms.cards import Card, printable
from whenbot.platforms.events import Reply
from whenbot.platforms.posts import FILE_BYTES, File, Post
from whenbot.schedules import uploads
from whenbot.schedules.actors import Actor
from whenbot.schedules.drafts import question_for
from whenbot.schedules.exchange import Format, Importer, Plan, exported_rows, withheld
from whenbot.schedules.exchange.formats import check_size
from whenbot.schedules.operations import Operations
from whenbot.store import approvals, deliveries, files
from whenbot.store.database import Database
from whenbot.store.records import Approval

WORDS = re.compile(
    r"(?P<export>export)(?:\s+(?:as\s+)?(?P<format>csv|yaml))?"
    r"|import(?:\s+(?:(?P<dry>-*dry[ -]?run)|(?P<dmy>dmy)|(?P<mdy>mdy)))*",
    re.IGNORECASE,
)
SUBJECT = "import"
MOST_ROWS = 10_000
_CARD = 2_800  # characters
_Order = Literal["dmy", "mdy"] | None


@dataclass(frozen=True)
class _Asked:
    """The file is read afresh after the answer, with the rights that the person has then."""

    file: File
    channel: str
    order: _Order
    shown: str = ""  # a digest of the plan that they saw


_DETAILS = TypeAdapter(_Asked)


@dataclass(frozen=True)
class ExchangeCommands:
    database: Database
    adapters: Mapping[str, Adapter]
    operations: Operations

    async def answer(self, visit: Visit, said: re.Match[str], pending: Pending) -> Reply:
        if said["export"]:
            return visit.privately(await self._export(visit, Format((said["format"] or "yaml").lower())))
        if len(visit.files) != 1:
            raise BadInput("Attach one CSV or YAML file to a message that says `import`, in a DM or a mention.")
        actor, (upload,) = visit.actor, visit.files
        check_size(upload.size, FILE_BYTES)
        content = await self.adapters[actor.platform].download(upload, FILE_BYTES)
        order: _Order = "dmy" if said["dmy"] else "mdy" if said["mdy"] else None
        _, plan, card = await self._plan(actor, upload.name, content, order, visit.now)
        if said["dry"] or plan.is_empty:
            return visit.privately(replace(card, title="Dry run: nothing is saved" if said["dry"] else "Nothing to do"))
        (file,) = await self.database.write(uploads.keep, actor, [(upload.name, content)], visit.now)
        return visit.privately(await self._ask(actor, _Asked(file, actor.channel, order), plan, card, visit.now))

    async def confirm(self, visit: Visit, approval: Approval, position: int) -> Reply:
        if position:
            return Reply(remark_card("All right, nothing is imported."))
        asked = _DETAILS.validate_json(approval.details_json)
        actor = await self.operations.views.as_known_in(approval.workspace, replace(visit.actor, channel=asked.channel))
        if not (kept := await self.database.read(files.with_content, [asked.file])):
            raise BadInput("I no longer have that file. Send it again with `import`.")
        importer, plan, card = await self._plan(actor, asked.file.name, kept[0].content, asked.order, visit.now)
        if not plan.is_empty and _digest(plan) != asked.shown:
            again = await self._ask(actor, asked, plan, card, visit.now)
            return visit.privately(replace(again, title="Something has changed since I asked. Import this?"))
        await importer.save(plan)
        return visit.privately(replace(card, title="Imported"))

    async def _plan(
        self, actor: Actor, name: str, content: bytes, order: _Order, now: datetime
    ) -> tuple[Importer, Plan, Card]:
        viewpoint = actor.viewpoint(now)
        viewpoint = replace(viewpoint, date_order=order or viewpoint.date_order)
        importer = Importer(self.operations, replace(actor, thread="", in_public=False), viewpoint)
        sheet = await asyncio.to_thread(Format.of(name).read, content, MOST_ROWS)
        try:
            plan = await importer.plan(sheet)
        except BadInput as refusal:
            raise BadInput(wording.shorten(printable(str(refusal)), _CARD)) from None
        authors = {row.author.rpartition(":")[2].lstrip("@") for _, row in sheet.rows} - {"", actor.id}
        if authors and not plan.is_empty:
            plan.notes.append("The file names other authors. Whatever it adds or edits is yours.")
        return importer, plan, _summary(plan, sheet.unit)

    async def _ask(self, actor: Actor, asked: _Asked, plan: Plan, card: Card, now: datetime) -> Card:
        question = question_for(actor, SUBJECT, _DETAILS.dump_json(replace(asked, shown=_digest(plan))), now)
        await self.database.write(approvals.add, question)
        buttons = Answer(question.id, 0).button("Import"), Answer(question.id, 1).button("Never mind")
        return replace(card, title="Import this?", buttons=buttons)

    async def _export(self, visit: Visit, format: Format) -> Card:
        actor = visit.actor
        if not (rows := await exported_rows(self.database, self.operations.views, actor, visit.now)):
            return remark_card("You have no schedules here to export.")
        if len(content := await asyncio.to_thread(format.write, rows)) > FILE_BYTES:
            raise BadInput(
                f"That would be more than the {FILE_BYTES // 1_000_000} MB that I can send. "
                + ("Try `export csv`, or ask" if format is Format.YAML else "Ask")
                + " whoever runs me for `whenbot export`."
            )
        await self.adapters[actor.platform].prepare_to_message(actor.id)
        what = wording.plural(len(rows), "schedule")
        text = " ".join(filter(None, (f"Your export, with {what}.", withheld(actor, rows), format.caveat(rows))))
        await self.database.change(_send, actor, text, f"schedules.{format}", content, visit.now)
        return remark_card(f"I am sending you {what} as a file, by DM.")


def _send(connection: Connection, to: Actor, text: str, name: str, content: bytes, now: datetime) -> None:
    post = Post(text, files=uploads.keep(connection, to, [(name, content)], now))
    deliveries.tell(connection, to.platform, to.workspace, to.id, post, now)


def _summary(plan: Plan, unit: str) -> Card:
    lines = [f"{wording.plural(plan.total, 'schedule')}: {plan.counts()}."]
    for exposure, (first, *others) in plan.exposures.items():
        lines.append(f"{unit} {first}{f' and {len(others):,} more' if others else ''}: {exposure}")
    if (room := _CARD - sum(map(len, lines))) < 0:
        raise BadInput("Too many of these read private places for me to ask about them all at once. Split the file.")
    details = [printable(line) for line in plan.details() if (room := room - len(line)) >= 0]
    return Card(lines=(*map(prose, lines), *((line,) for line in details)))


def _digest(plan: Plan) -> str:
    changed = [(one.before.id, one.before.version, one.describe()) for one in plan.changed]
    return hashlib.sha256(repr((len(plan.added), changed, plan.revived, plan.exposures)).encode()).hexdigest()
