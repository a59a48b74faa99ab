"""Tells a request for a new schedule from talk, in which the grammar might also find a time."""

import re
from contextlib import suppress

from whenbot.config.errors import BadInput
from whenbot.timing.frames import Frame
from whenbot.timing.grammar.phrase import PHRASE_LIMIT, read_parts
from whenbot.timing.grammar.tokens import Cursor
from whenbot.timing.phrases import reaches_end


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?![\w-])")


_SURE_VERBS = ("remind", "prompt", "routine", "flow", "schedule")
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun|week)day"
_NOUN = r"(?:reminder|schedule|prompt|routine|job|digest|stand-?up|alert|notification|nudge|ping)s?"
_HAPPENED = (
    r"(?:is|are|was|were|has|have|did|does|should)(?:n'?t)?|won't|never|failed|fired|ran|went|came|arrived|keeps"
    r"|looks|seems|needs|stopped"
)
_AS_A_NOUN = _words(rf"(?:reminder|schedule|prompt|routine|flow) (?:{_HAPPENED})")
_QUOTATION = re.compile(r"[\"“][^\"“”]*[\"”]|`[^`]*`")
_LEAD_IN = re.compile(
    r"(?:(?:please|pls|plz|kindly|hey|hi|hello|ok|okay|also|oh|so|and|but|just|only|hm+|um+|let's|lets|go ahead and"
    r"|(?:can|could|would|will) (?:you|u)|(?:can|could|shall) we"
    r"|(?:i|we)(?: want| need|'d like| would like)(?: you)? to)[ ,.!]+)*"
)
_QUESTION = _words(
    r"(?:what|why|when|where|who|how)(?:'?s|'re|'d|'ll)?|which|whose|(?:is|are|was|were|did|does|has|should)(?:n'?t)?"
    r"|(?:do|don't|have|haven't|am|can|can't|could|may|shall) (?:i|we|you)|any(?:thing)? (?:\w+ )?(?:scheduled|planned)"
    r"|(?:will|won't|would|can|could) (?:it|that|this|the|my|our|there|i|we)"
)
_ASKS = _words(
    r"(?:(?:tell|show) (?:me|us)|let (?:me|us) know|explain|check|see|show|list|find out)"
    r" (?:what|why|when|where|who|how|which|whether|if)(?:'?s)?"
)
_ON_THE_CALENDAR = _words(rf"{_NOUN}|scheduled|planned|coming up|(?:is|what'?s|have) on|runs|posts|fires|go(?:es)? out")
_PLEASANTRY = _words(
    r"thanks|thank you|thx|ty|cheers|see (?:you|ya)|talk (?:to you|soon|later|tomorrow)|bye|goodbye|good ?night"
    r"|sounds good|got it|never ?mind|nvm|actually|oops|sorry|nope|yes|yeah|yep|on second thoughts?|scratch that|not"
    r"|(?:no|wait|great|perfect|cool|nice|awesome)(?=[,.!]|$| (?:make|not|thanks|i|it|that))"
    r"|have a (?:good|great|nice)"
    r"|i(?:'m|'ll|'ve| am| was| will| meant| said| asked| think| thought| never| didn'?t| got)"
    r"|you (?:sent|posted|said|missed|forgot|never|didn'?t|were)"
    rf"|(?:it|that)(?:'s| (?:{_HAPPENED}))"
)
_REPORT = _words(rf"(?:\S+ ){{0,4}}?(?:{_NOUN}|one) (?:(?:at|on|for|in) \S+ )?(?:{_HAPPENED})")
_COMPLAINT = _words(r"(?:the|my|our|\S+'s) (?:\S+ ){1,3}(?:didn'?t|did not|never) (?:go out|went out|arrive|fire|run)")
_POLITE = _words(r"(?:can|could|would|will) (?:you|u)|please|pls")
# The first are Whenbot's own. The others also begin instructions: "delete old branches", "change the filter".
_MANAGES = _words(r"pause|hold off(?: on)?|unpause|resume|skip|snooze|cancel|reschedule|postpone|unschedule|undo")
_ENDS = _words(
    r"no more|stop|delete|remove|drop|kill|end|clear|disable|enable|mute|forget|turn (?:off|on)|get rid of|don'?t"
)
_MOVES = _words(r"move|push|shift|bump|delay|change|switch|bring|put|pull|extend")
_HANDLES = _words(r"make|set|update|edit|rename|run|rerun|show|list|give|turn|do|have|want|(?:i|we)(?: want|'d like)")
_A_SCHEDULE = re.compile(
    r" (?:(?:it|that|this|them|everything|all)(?=[,.!?]|$| (?:to|at|on|in|for|until|by|back|off|every|an?|all|\d))"
    r"|(?:remind|ping|post|send|messag)(?:ing)?\b"
    rf"|(?:(?!(?:an?|to|in|of|for|from|on|about|and|with) )\S+ ){{0,4}}?(?:{_NOUN}|one|scheduled)\b(?! notes)"
    rf"|(?:tomorrow|today|tonight|{_DAY})'s(?=[.!?]|$))"
)
_PARTICULAR = re.compile(r" (?:the|my|our|that|this|all|it|\w+ing)\b")
_NEW_TIME = _words(r"to|until|till|by|back|forward")
_SHIFTED = _words(r"(?:minutes?|mins?|hours?|days?|weeks?) (?:earlier|later)")
_INSTEAD = re.compile(r"\binstead(?: of \S+)?(?:,? please)?[.!? ]*$")
# "The daily digest" names a thing, and does not say when.
_REPEAT = _words(
    rf"(?<!the )(?<!my )(?<!our )(?:every|each|hourly|daily|nightly|weekly|fortnightly|monthly|{_DAY}s|weekends)"
)
_LATER = _words(r"at (?:\d\S*|noon|midnight)|in (?:\d+|an?|half an) ?(?:m|h|mins?|minutes?|hours?)")
_WATCHING = _words(
    r"tell|lmk|lemme know|let \S+(?: (?:and )?[#@<]\S+)* know"
    r"|notify|alert|warn|inform|ping|nudge|message|dm|post|send|give|shout"
    r"|(?:start )?(?:watch|monitor|track)(?:ing)?|keep|check|poll|know|be|get|i(?: want| need|'d like| would like) an?"
    rf"|if|whenever|as soon as|(?:any|every|each) ?time|when(?! (?:{_HAPPENED}|do|will))"
)
_WATCHED = re.compile(
    r"\b(?:when(?:ever)?|if|whether|soon as|time|watch\w*|monitor\w*|track\w*|eye on|tabs on|check|poll|notify|alert) "
    r"(?:(?:tool|script) |.{0,100}?(?:https?://|\w\.[a-z]{2})|.{0,40}?\b(?:posts?|messages?|writes|new)\b.{0,30}?#"
    r"|.{0,10}?#.{0,100}?\b(?:new|messages?|posts?|activity)\b)|\b(?:watch|monitor|eye on) (?:the )?<?#"
)


def opens_with_verb(text: str) -> bool:
    """Whether a verb that can only mean scheduling comes first, or after a time."""
    return _has_sure_verb(_opening(text)[0])


def is_talk(text: str) -> bool:
    """Whether the text is about schedules that exist, or is a question or a pleasantry."""
    frame, end = _opening(text)
    if _has_sure_verb(frame):
        return False
    plain = _plain(frame.source)
    if _asks_to_watch(frame, plain, _plain(frame.source[end:])):
        return False
    if frame.verb and frame.verb not in _SURE_VERBS:
        return _is_talk_after_a_sender(frame, end)
    if frame.found and not frame.verb and not _REPORT.match(plain):
        return _is_talk_after_a_time(frame, _plain(frame.source[end:]))
    if _COMPLAINT.match(plain):
        return True
    repeats = bool(_REPEAT.search(plain))
    if any(opening.match(plain) for opening in (_QUESTION, _PLEASANTRY)) or _INSTEAD.search(plain):
        return True
    if _ASKS.match(plain):
        return _asks_for_now(plain)
    if (managing := _manages(plain, repeats)) is not None:
        return managing
    asks = plain.endswith("?") and not (repeats or _LATER.search(plain) or _POLITE.search(frame.source[:40].lower()))
    return asks or (not repeats and bool(_REPORT.match(plain)))


def _opening(text: str) -> tuple[Frame, int]:
    frame, end = Frame(text.strip()), 0
    with suppress(BadInput):  # reading the request reports it
        end = frame.scan_opening()
    return frame, end


def _has_sure_verb(frame: Frame) -> bool:
    return frame.verb in _SURE_VERBS and not _AS_A_NOUN.match(_plain(frame.source[frame.verb_start :]))


def _asks_to_watch(frame: Frame, *openings: str) -> bool:
    words = " ".join(frame.source[:PHRASE_LIMIT].lower().split())
    return any(map(_WATCHING.match, openings)) and bool(_WATCHED.search(words))


def _plain(text: str) -> str:
    """The start of a text in lower case, without courtesies, and with each quotation emptied."""
    plain = _QUOTATION.sub('""', " ".join(text.lower().replace("’", "'").split()))[:PHRASE_LIMIT]
    return _LEAD_IN.sub("", plain, count=1)


def _is_talk_after_a_sender(frame: Frame, end: int) -> bool:
    plain, rest = _plain(frame.source[frame.verb_start :]), _plain(frame.source[end:])
    if _ASKS.match(plain):
        return not frame.found and _asks_for_now(plain)
    if frame.target == "me" and not frame.found and rest.startswith(("about ", "my ", "the ", "all ")):
        return frame.verb == "tell" and not _REPEAT.search(plain) and bool(_ON_THE_CALENDAR.search(plain))
    return rest.startswith("it ") and bool(_INSTEAD.search(rest))


def _asks_for_now(plain: str) -> bool:
    return not _REPEAT.search(plain) and (bool(_ON_THE_CALENDAR.search(plain)) or not _LATER.search(plain))


def _is_talk_after_a_time(frame: Frame, rest: str) -> bool:
    if _INSTEAD.match(rest) or re.match(r"(?:works|is (?:fine|good|better|ok)|would be)\b", rest):
        return True
    repeats = _REPEAT.search(frame.source[: frame.found[-1].end].lower())
    return not repeats and bool(_QUESTION.match(rest) and _ON_THE_CALENDAR.search(rest))


def _manages(plain: str, repeats: bool) -> bool | None:
    """Whether an opening verb acts on a schedule. None if there is no verb that could."""
    verb = _MANAGES.match(plain) or _ENDS.match(plain) or _MOVES.match(plain) or _HANDLES.match(plain)
    if not verb:
        return None
    named = bool(_A_SCHEDULE.match(plain, verb.end()))
    if verb.re is _ENDS:
        # "Remove stale alerts every Friday" names no schedule in particular.
        return named and (not repeats or bool(_PARTICULAR.match(plain, verb.end())))
    if (named or verb.re is not _HANDLES) and _gives_new_time(plain):
        return True
    if verb.re is _MANAGES:
        return named or not repeats
    return named and ": " not in plain and (not repeats or verb[0] == "make" or plain.startswith(" it ", verb.end()))


def _gives_new_time(plain: str) -> bool:
    plain = plain.removesuffix(" from now on")
    for link in list(_NEW_TIME.finditer(plain))[-3:]:
        cursor = Cursor(plain, link.end())
        if read_parts(cursor) and reaches_end(cursor):
            return True
    return bool(_SHIFTED.search(plain))
