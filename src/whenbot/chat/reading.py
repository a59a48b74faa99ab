"""Reads a pending request into a proposal or a revision, or else into a question. It saves nothing."""

import re
from dataclasses import dataclass, replace

from whenbot.chat.pending import Pending
from whenbot.chat.questions import Ask, which_kind, which_time
from whenbot.chat.visit import Unread
from whenbot.config.errors import BadInput
from whenbot.schedules.actors import Actor
from whenbot.schedules.clauses import Clauses, opens_with_clause, read_clauses, take_clauses
from whenbot.schedules.proposals import Proposal, Revision
from whenbot.schedules.watchers import feeds_in, watcher_in
from whenbot.store.records import Schedule
from whenbot.store.states import Kind
from whenbot.timing import (
    Change,
    Choice,
    Head,
    NotUnderstood,
    Question,
    Request,
    Viewpoint,
    opens_with_verb,
    read_change,
    read_head,
    read_phrase,
    read_request,
)

_NO_FILES = re.compile(r"(?i)(?:no|without|remove(?: the)?) (?:files?|attachments?|images?)")


@dataclass(frozen=True)
class Reading:
    wanted: Proposal | Revision
    instead: tuple[Choice, ...] = ()  # other readings, which its card offers


def read_new(actor: Actor, pending: Pending, replying: bool) -> Reading | Ask:
    """`replying`: it is under an agent's post, where only a plain request is taken as one."""
    viewpoint = _viewpoint(actor, pending)
    if given := _reminder(pending, viewpoint) if pending.exact else watcher_in(pending.text, viewpoint):
        return which_time(given) if isinstance(given, Question) else Reading(given)
    text, clauses = take_clauses(pending.text)
    request = _request(text, clauses, viewpoint)
    if replying and not (head_of(text).has_verb if isinstance(request, Question) else request.kind):
        raise Unread("I can't tell what to schedule. Try “remind me tomorrow at 9am to call home”.")
    if isinstance(request, Question):
        return which_time(request)
    if (kind := request.kind or pending.kind) is None:
        return which_kind(actor, request)
    if pending.only_news:
        clauses = replace(clauses, options={"gate": feeds_in(request.text), **clauses.options})
    # A reminder that names nobody is for the person asking, and may well be private.
    target = request.target or ("me" if head_of(text).kind == "message" else None)
    targets = (target, *request.also) if target else ()
    proposal = Proposal(Kind.named(kind), request.rule, request.text, targets, pending.typed_at, clauses)
    return Reading(proposal, request.instead)


def read_edit(actor: Actor, pending: Pending, before: Schedule) -> Reading | Ask:
    revision, viewpoint = Revision(pending.typed_at, version=pending.version), _viewpoint(actor, pending)
    if not pending.text or _NO_FILES.fullmatch(pending.text):
        return Reading(replace(revision, files=()))
    if pending.exact:
        if isinstance(rule := read_phrase(pending.text, viewpoint), Question):
            return which_time(rule)
        return Reading(replace(revision, change=Change(rule, None, None), clauses=Clauses(heads_up=0)))
    if pending.whole:
        read: Request | Change | Question = read_request(take_clauses(pending.text)[0], viewpoint)
    elif opens_with_clause(pending.text):
        return Reading(replace(revision, clauses=read_clauses(pending.text)))
    else:
        read = read_change(pending.text, viewpoint, before.rule)
    if isinstance(read, Question):
        return which_time(read)
    change = read if isinstance(read, Change) else Change(read.rule, None, None)
    return Reading(replace(revision, change=change), read.instead)


def head_of(text: str) -> Head:
    try:
        return read_head(text)
    except BadInput:  # it got as far as a second place, or too long a time
        return Head(None, 0, closed=False, has_verb=True)


def _viewpoint(actor: Actor, pending: Pending) -> Viewpoint:
    return replace(actor.viewpoint(pending.typed_at), answers=pending.answers)


def _request(text: str, clauses: Clauses, viewpoint: Viewpoint) -> Request | Question:
    """A refusal stands only if the words were plainly meant as a request."""
    try:
        return read_request(text, viewpoint)
    except BadInput as refusal:
        has_a_fault = opens_with_verb(text) and not isinstance(refusal, NotUnderstood)
        if clauses or head_of(text).kind not in (None, "message") or has_a_fault:
            raise
        raise Unread(str(refusal)) from None


def _reminder(pending: Pending, viewpoint: Viewpoint) -> Proposal | Question:
    read = read_phrase(pending.text, viewpoint)
    return read if isinstance(read, Question) else Proposal(Kind.MESSAGE, read, pending.exact, ["me"], pending.typed_at)
