"""Reads the pieces of a watcher's sentence: what to watch, for what, how often, and whom to tell."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.asides import an_aside
from whenbot.schedules.clauses.events import NOUNS, event_at
from whenbot.schedules.clauses.gates import WHEN, gate_at, means_a_gate, unreadable
from whenbot.schedules.clauses.keywords import opens_with_clause
from whenbot.schedules.clauses.quoting import QUOTATION, masked, shown, spaced
from whenbot.schedules.clauses.watched import Watched, gate_of, watched_at
from whenbot.store.options import Gate, Watch
from whenbot.timing import named_at, time_at

_GAP = re.compile(r"(?:[\s,.;!?]|[-–—](?=\s))*+")
_FILLER = spaced(
    r"(?:please|pls|plz|kindly|(?:hey|hi|hello)(?: \w+(?=[,!]))?|ok|okay|also|just|only|and|then"
    r"|thanks|thank you|thx|ty|cheers|for (?:me|us)|(?::[\w+-]+:|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff])++\W*+$"
    r"|(?:can|could|would|will) (?:you|u)|i(?: want| need|'d like| would like) you to"
    r"|right away|straight away|immediately|asap|about it|what changed)(?![\w'-])"
)
_A_NOTE = r"an? (?:message|alert|notification|note|ping|dm|heads(?:-| )up|shout)"
_TELL = spaced(
    r"(?:(?P<myself>lmk|lemme know|i(?: want| need|'d like| would like) (?:to (?:know|be (?:told|notified|alerted))"
    rf"|(?:to get )?{_A_NOTE}))|(?P<alerts>notify|alert|warn|inform)|(?P<lets>let)|(?P<sends>send|give|drop|shoot)"
    r"|(?:set(?: up)?|create|add|make) an? (?:alert|watcher)(?: for(?= (?:when|if)))?|(?P<relays>post|announce|report)"
    rf"|(?P<asks>tell)|remind|ping|nudge|message|dm|say so|shout)(?: (?P<note>{_A_NOTE})| it)?\b ?"
)
_KNOW, _NOTE = spaced(r" know\b"), spaced(rf" {_A_NOTE}\b")
_WATCH = spaced(
    r"(?:(?P<checks>check(?:ing)?|poll(?:ing)?|look at)|(?:start |keep )?(?:watch|monitor|track)(?:ing)?"
    r"|keep (?:an eye|tabs|watch) on)(?: (?:it|them)\b)?(?![\w'-]) ?"
)
_THIS = spaced(r"(?:this|these|the following)(?: (?:page|site|feed|blog|url|link)s?)?\b")
_INTRODUCED = spaced(r" (?:in|on|at|to|from|of|for) |: ")
_NEW_FROM = spaced(r"(?:any )?new (?:\w+ ){1,2}from ")
_IF_NOT = spaced(r"(?:if|when) (?:not|so|it(?: is not| isn'?t|'s not| is))(?= ?(?:[.,!]|$))")
_WHEN, _WHETHER = spaced(rf"{WHEN} "), spaced(r"(?:to see )?(?:if|whether) ")
_FOR = spaced(r"(?:(?P<sought>for)|of|about|on|to) ")
_PARENTHESIS = re.compile(r"\(_*\)")
_A_REMINDER = spaced(r" (?:to|that|about) ")
_NAME = spaced(rf"(?:named|called|(?:name|call) it) (?:{QUOTATION}|[\w-]++)")
_A_QUESTION = spaced(r".{0,300}?\b(?:was|were|did|will|last|first|starts|opens|closes|expires)\b")
_MOST_PIECES = 24


@dataclass
class Sentence:
    """Its pieces come in any order. Each reader returns where its piece ends."""

    text: str
    tell: re.Match[str] | None = None
    watch: re.Match[str] | None = None
    watched: Watched | None = None
    awaits: bool = False  # it says what to wait for, readably or not
    gate: Gate | None = None
    times: list[str] = field(default_factory=list)
    repeats: bool = False
    targets: tuple[str, ...] = ()
    clauses: list[str] = field(default_factory=list)
    other_place: str = ""  # named apart from the targets

    @property
    def is_plain(self) -> bool:
        """Whether what has been read can only be a watcher."""
        if self.awaits and self.tell:
            return True
        if not self.watch or not (self.awaits or self.watched):
            return False
        if self.watch["checks"]:  # "check if example.com is down" asks about now
            return self.awaits and self.repeats
        return self.repeats or not self.times  # one may "watch" a video at 8pm

    @cached_property
    def _mask(self) -> str:
        return masked(self.text)

    def scan(self) -> str:
        """Returns the words that are left."""
        readers = (self._gate, self._settings, self._tell, self._watch, self._sought, self._time, self._target)
        at = 0
        for _ in range(_MOST_PIECES):
            at = _past(_GAP, self.text, at) or at
            end = next(filter(None, (read(at) for read in readers)), None) or _past(_FILLER, self.text, at)
            if not end:
                break
            at = end
        return self.text[at:]

    def _gate(self, at: int) -> int | None:
        if self.gate and self.gate.watch is Watch.UP and (end := _past(_IF_NOT, self.text, at)):
            return end
        start = _past(_WHEN, self.text, at) or (self.watch and _past(_WHETHER, self.text, at))
        if not start or not (self.watched or means_a_gate(self.text, start)):
            return None
        earlier, self.awaits = self.awaits, True
        if found := gate_at(self.text, start, self.watched):
            self._settle(found[0])
            return found[1]
        # "Tell me if example.com is any good" and "tell me when example.com was registered" are questions.
        asking = self.tell and (self.tell["asks"] or self.tell["lets"] or self.tell["myself"])
        doubtful = self.text[at : at + 2].lower() == "if" or _A_QUESTION.match(self.text, start)
        question = asking and doubtful and not (self.repeats or self.watch)
        reminder = self.tell and self.tell[0].lower().startswith("remind") and _A_REMINDER.search(self.text, start)
        if question or reminder or not (self.tell or self.watch):
            self.awaits = earlier
            return None
        raise unreadable(self.text[at:])

    def _settle(self, gate: Gate) -> None:
        watched = self.watched
        if (self.gate and self.gate != gate) or (watched and set(watched.subjects) != set(gate.subjects)):
            raise BadInput("That watches for two things, and a schedule has one gate. Make one schedule for each.")
        if watched and watched.part not in ("", gate.part):
            raise BadInput(f"I can't tell whether to watch {shown(watched.part)} or all of it. Name it once.")
        self.gate = gate

    def _settings(self, at: int) -> int | None:
        end = self.text.startswith("(", at) and _past(_PARENTHESIS, self._mask, at)
        if end and opens_with_clause(inside := self.text[at + 1 : end - 1]):
            self.clauses.append(inside)
            return end
        if end := _past(_NAME, self.text, at) or _past(an_aside(), self.text, at):
            self.clauses.append(self.text[at:end])
        return end

    def _tell(self, at: int) -> int | None:
        if not (verb := _TELL.match(self.text, at)):
            return None
        listed = [each for each in named_at(self.text, verb.end()) if each.link or not each.is_url]
        end: int | None = listed[-1].end if listed else verb.end()
        if verb["lets"] or (verb["sends"] and not verb["note"]):
            end = _past(_KNOW if verb["lets"] else _NOTE, self.text, listed[-1].end) if listed else None
        if end:
            places = ("me",) if verb["myself"] else tuple(each.place for each in listed)
            self.tell, self.targets = self.tell or verb, tuple(dict.fromkeys((*self.targets, *places)))
        # "Post new items from example.com/feed"; but "at 5pm post changes to example.com" is an errand.
        relays = end and verb["relays"] and (self.watched or _NEW_FROM.match(self.text, end))
        return (self._noun(end) or end) if end and relays else end

    def _watch(self, at: int) -> int | None:
        # In "remind me daily check example.com", the text has begun.
        if (self.tell and not self.awaits) or not (verb := _WATCH.match(self.text, at)):
            return None
        if self.awaits or self.watch:  # "…, checking every minute"
            return verb.end() if time_at(self.text, verb.end()) else None
        self.watch = verb
        if end := self._noun(verb.end()):
            return end
        self.watched, end = watched_at(self.text, verb.end()) or (None, _past(_THIS, self.text, verb.end()))
        return end or verb.end()

    def _sought(self, at: int) -> int | None:
        """As in "watch it for downtime" and "notify me of changes to example.com"."""
        if not (opening := _FOR.match(self.text, at)):
            return None
        sure = self.watched or (self.watch and opening["sought"]) or (self.tell and self.tell["alerts"])
        return self._noun(opening.end()) if sure else None

    def _noun(self, at: int) -> int | None:
        """As in "new posts on example.com"."""
        if not (event := event_at(NOUNS, self.text, at)):
            return None
        watched, end = self.watched, event[1]
        if not watched and (start := _past(_INTRODUCED, self.text, end)):
            watched, end = watched_at(self.text, start) or (None, end)
        if not watched:
            return None
        self.awaits, self.watched = True, watched
        self._settle(gate_of(watched, event[0]))
        return end

    def _time(self, at: int) -> int | None:
        if not (found := time_at(self.text, at)):
            return None
        self.times.append(self.text[at : found.end])
        self.repeats = self.repeats or found.repeats
        return found.end

    def _target(self, at: int) -> int | None:
        listed = named_at(self.text, at)
        if not listed or listed[0].link == "for" or not (listed[0].link or listed[0].place == "here"):
            return None
        places = tuple(dict.fromkeys(each.place for each in listed))
        if any(each.is_url for each in listed):
            return None
        # "Tell me in #ops" names one place.
        if self.targets in ((), ("me",), ("here",), places):
            self.targets = places
        else:
            self.other_place = places[0]
        return listed[-1].end


def _past(words: re.Pattern[str], text: str, at: int) -> int | None:
    match = words.match(text, at)
    return match.end() if match else None
