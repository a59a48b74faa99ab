"""Stores what an agent produced, and puts its posts in the outbox, in one transaction."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from whenbot.agents.turns import Product
from whenbot.cards import notices, posts, wording
from whenbot.config.settings import Settings
from whenbot.engine import setbacks
from whenbot.platforms.posts import Address, Post
from whenbot.schedules.decisions import Decision
from whenbot.schedules.flows import why_left_out
from whenbot.store import alerts, deliveries, gates, remarks, runs, schedules
from whenbot.store.columns import new_id
from whenbot.store.deliveries import NewDelivery
from whenbot.store.records import Remark, Run, Schedule
from whenbot.store.remarks import Talk
from whenbot.store.states import GateAnswer, Kind, Outcome, RunStatus
from whenbot.tools.journal import Journal, State


@dataclass(frozen=True)
class Result:
    product: Product
    circle: str = ""
    schedule: Schedule | None = None  # as it was checked, and for the run's one person if it has one
    late: bool = False


def store(connection: Connection, settings: Settings, run: Run, result: Result, now: datetime) -> None:
    product = result.product
    read = f" {' '.join(product.journal.was_read)} "
    done = {"result": product.text or None, "sources_read": read, "circle": result.circle, "progress_json": None}
    if run.gate_state_json and not run.viewer:
        gates.advance(connection, run.schedule, run.gate_state_json)
    runs.set_columns(connection, [run.id], status=RunStatus.DELIVERING, reason=None, gate_state_json=None, **done)
    if (plan := product.journal.plan) and not run.viewer and product.withheld is not Decision.LATER:
        alerts.record(connection, run, result.circle, plan.raised, plan.over, now)
    if result.schedule is None:
        _answer(connection, run, product.text, now)
    elif run.viewer:
        stored = schedules.get(connection, run.schedule)
        post = posts.preview_post(stored, _rehearsed(product), result.schedule.targets[0].name if run.person else None)
        to = Address(run.viewer, is_person=True)
        _post(connection, [NewDelivery(run.id, run.platform, stored.workspace, to, post, now)], now)
    elif product.withheld:
        _withhold(connection, settings, run, result.schedule, product, now)
    else:
        _deliver(connection, settings, run, result.schedule, product, run.due_at if result.late else now, now)


def _deliver(
    connection: Connection,
    settings: Settings,
    run: Run,
    of: Schedule,
    product: Product,
    due_at: datetime,
    now: datetime,
) -> None:
    stored = schedules.get(connection, run.schedule)
    texts = [(to, product.text) for to in of.targets if product.text and of.options.posts]
    texts = [(to, text) for to, text in texts + product.journal.messages if to.id not in stored.declined]
    if of.each:
        out = [(of.targets[0], posts.summary_post(of, product.text))]
    elif of.kind is Kind.MESSAGE and product.text == of.text:
        out = [(to, posts.message_post(of, to)) for to, _ in texts]
    else:
        replayable = run.id if of.kind is Kind.PROMPT and not run.person and _can_replay(product.journal) else ""
        out = [(to, posts.agent_post(stored if run.person else of, to, text, replayable)) for to, text in texts]
    recovers = bool(of.causes_told) and not run.parent_id and not (product.troubles or run.gate_trouble)
    new = [NewDelivery(run.id, to.platform, of.workspace, to.address, post, due_at, None, recovers) for to, post in out]
    if of.extras.replaces and product.text and not of.each:
        new = [one._replace(replaces=one.post.text == product.text or None) for one in new]
    _post(connection, new, now)
    if product.troubles:
        setbacks.fail(connection, settings, run.id, Outcome.FAILED, " ".join(product.troubles), False, now)
    elif run.gate_trouble:
        runs.set_columns(connection, [run.id], gate=GateAnswer.BROKEN)
        if not out:  # what the others found has been dealt with, though there is no post to show it
            gates.note_woken(connection, run.schedule, None)
        setbacks.fail(connection, settings, run.id, Outcome.FAILED, run.gate_trouble, False, now)
    elif not out:
        quiet = None if product.text else product.journal.quiet
        runs.finish(connection, [run.id], Outcome.QUIET if quiet else Outcome.SUCCEEDED, quiet or "", now)
        if recovers:
            setbacks.recover(connection, settings, run.id, now)


def _withhold(
    connection: Connection, settings: Settings, run: Run, of: Schedule, product: Product, now: datetime
) -> None:
    denied = product.withheld is Decision.DENY
    reason = "Its result was denied." if denied else "Nobody approved its result in time."
    runs.finish(connection, [run.id], Outcome.SKIPPED, reason, now)
    if not denied and not run.parent_id:
        setbacks.notify(connection, settings, of, notices.not_approved(of), now)


def _answer(connection: Connection, run: Run, text: str, now: datetime) -> None:
    if not text:
        runs.finish(connection, [run.id], Outcome.SUCCEEDED, "", now)
        return
    talk = Talk.of(run)
    post = Post(text, markdown=True, reply_to=talk.message if talk.in_public else "")
    _post(connection, [NewDelivery(run.id, run.platform, talk.workspace, talk.answer_at, post, now)], now)
    whose: dict[str, Any] = {"conversation": talk.conversation, "platform": run.platform, "person": run.person}
    remarks.add(connection, Remark(id=new_id(), **whose, by_bot=True, by_owner=False, about="", text=text, at=now))


def _can_replay(journal: Journal) -> bool:
    return any(one.state is State.DONE and not why_left_out(key, one.step.tool) for key, one in journal.entries.items())


def _post(connection: Connection, new: list[NewDelivery], now: datetime) -> None:
    deliveries.add(connection, [one._replace(answerable=True) for one in new], now)


def _rehearsed(product: Product) -> str:
    """With all that a real run would have done besides."""
    journal = product.journal
    text = product.text or f"*It would post no result. {journal.quiet or ''}".strip() + "*"
    skipped = dict.fromkeys(f"`{one.step.tool}`" for one in journal.entries.values() if one.state is State.SKIPPED)
    also = f"\n\n*A real run would also use {', '.join(skipped)}.*" if skipped else ""
    return wording.with_messages(text, journal.messages) + also
