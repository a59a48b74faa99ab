"""Reads the pieces of a watcher's sentence: what to watch, for what, how often, and whom to tell."""

import re
from dataclasses import dataclass, field

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.events import NOUNS, event_at
from whenbot.schedules.clauses.gates import LINK, WHEN, gate_at, means_a_gate, unreadable
from whenbot.schedules.clauses.keywords import opens_with_clause
from whenbot.schedules.clauses.quoting import QUOTATION, masked, shown, spaced
from whenbot.schedules.clauses.watched import Watched, gate_of, watched_at
from whenbot.store.options import Gate
from whenbot.timing import named_at, time_at

_GAP = re.compile(r"(?:[\s,.;!?]|[-–—](?=\s))*+")
_FILLER = spaced(
    r"(?:please|pls|plz|kindly|hey|hi|hello|ok|okay|also|just|only|and|then|thanks|thank you|thx|ty|cheers|for (?:me|us)"
    r"|(?:can|could|would|will) (?:you|u)|i(?: want| need|'d like| would like) you to"
    r"|right away|straight away|immediately|asap|about it|what changed)(?![\w'-])"
)
_A_NOTE = r"an? (?:message|alert|notification|note|ping|dm|heads(?:-| )up|shout)"
_TELL = spaced(
    r"(?:(?P<myself>i(?: want| need|'d like| would like) (?:to (?:know|be (?:told|notified|alerted))"
    rf"|(?:to get )?{_A_NOTE}))|(?P<alerts>notify|alert|warn|inform)|(?P<lets>let)|(?P<sends>send|give|drop|shoot)"
    rf"|(?P<asks>tell)|remind|ping|nudge|message|dm|say so|report|shout|announce|post)(?: (?P<note>{_A_NOTE})| it)?\b ?"
)
_KNOW, _NOTE = spaced(r" know\b"), spaced(rf" {_A_NOTE}\b")
_WATCH = spaced(
    r"(?:(?P<checks>check(?:ing)?|poll(?:ing)?|look at)|(?:start |keep )?(?:watch|monitor|track)(?:ing)?"
    r"|keep (?:an eye|tabs|watch) on)(?: (?:it|them)\b)?(?![\w'-]) ?"
)
_WHEN, _WHETHER = spaced(rf"{WHEN} "), spaced(r"(?:to see )?(?:if|whether) ")
_FOR = spaced(r"(?:(?P<sought>for)|of|about|on|to) ")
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

    @property
    def is_plain(self) -> bool:
        """Whether what has been read can only be a watcher."""
        if self.awaits and self.tell:
            return True
        if not self.watch or not (self.awaits or self.watched):
            return False
        if self.watch["checks"]:  # "check if example.com is down" asks about now
            return self.awaits and self.repeats
        return self.awaits or self.repeats or not self.times  # one may "watch" a video at 8pm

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
        start = _past(_WHEN, self.text, at) or (self.watch and _past(_WHETHER, self.text, at))
        if not start or not (self.watched or means_a_gate(self.text, start)):
            return None
        earlier, self.awaits = self.awaits, True
        if found := gate_at(self.text, start, self.watched):
            self._await(found[0])
            return found[1]
        # "Tell me if example.com is any good" and "tell me when example.com was registered" are questions.
        asking = self.tell and (self.tell["asks"] or self.tell["lets"] or self.tell["myself"])
        doubtful = self.text[at : at + 2].lower() == "if" or _A_QUESTION.match(self.text, start)
        if (asking and doubtful and not (self.repeats or self.watch)) or not (self.tell or self.watch):
            self.awaits = earlier
            return None
        raise unreadable(self.text[at:])

    def _await(self, gate: Gate) -> None:
        watched = self.watched
        if (self.gate and self.gate != gate) or (watched and set(watched.subjects) != set(gate.subjects)):
            raise BadInput("That watches for two things, and a schedule has one gate. Make one schedule for each.")
        if watched and watched.part not in ("", gate.part):
            raise BadInput(f"I can't tell whether to watch {shown(watched.part)} or all of it. Name it once.")
        self.gate = gate

    def _settings(self, at: int) -> int | None:
        if self.text.startswith("(", at) and opens_with_clause(self.text[at + 1 :]):
            if not (inside := re.match(r"\(_*\)", masked(self.text[at:]))):
                return None
            self.clauses.append(self.text[at + 1 : at + inside.end() - 1])
            return at + inside.end()
        if end := _past(_NAME, self.text, at):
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
        return end

    def _watch(self, at: int) -> int | None:
        # In "remind me daily check example.com", the text has begun.
        if (self.tell and not self.awaits) or not (verb := _WATCH.match(self.text, at)):
            return None
        if self.awaits or self.watch:  # "…, checking every minute"
            return verb.end() if time_at(self.text, verb.end()) else None
        self.watch = verb
        self.watched, end = watched_at(self.text, verb.end()) or (None, verb.end())
        return end

    def _sought(self, at: int) -> int | None:
        """As in "watch it for downtime" and "notify me of changes to example.com"."""
        opening = _FOR.match(self.text, at)
        if not opening or not (event := event_at(NOUNS, self.text, opening.end())):
            return None
        if not (self.watched or (self.watch and opening["sought"]) or (self.tell and self.tell["alerts"])):
            return None
        watched, end = self.watched, event[1]
        if not watched and (start := _past(LINK, self.text, end)):
            watched, end = watched_at(self.text, start) or (None, end)
        if not watched:
            return None
        self.awaits, self.watched = True, watched
        self._await(gate_of(watched, event[0]))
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
        if self.targets not in ((), ("me",), ("here",), places):
            raise BadInput(
                f"That names two places, {shown(self.targets[0])} and {shown(places[0])}. "
                "To post to both, list them together, like “tell #ops and #eng when…”."
            )
        self.targets = places
        return listed[-1].end


def _past(words: re.Pattern[str], text: str, at: int) -> int | None:
    match = words.match(text, at)
    return match.end() if match else None
