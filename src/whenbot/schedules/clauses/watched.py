"""What a gate looks at: addresses or channels, and perhaps one part of each."""

import re
from typing import NamedTuple

from whenbot.config.errors import BadInput
from whenbot.schedules.clauses.events import Event
from whenbot.schedules.clauses.quoting import QUOTATION, quoted, shown, spaced, without_marks
from whenbot.schedules.clauses.subjects import MOST_SUBJECTS, is_url, subjects_at
from whenbot.store.options import Condition, Gate, Watch

PATH = r"(?:[$.]{0,2}[\w@-]++|[$.]{0,2}\[-?[0-9]++\])(?:\.[\w@-]++|\[-?[0-9]++\])*+"
_NOUN = r"(?:(?:web ?)?(?:page|site)|homepage|feed|blog|server|service|api|app|endpoint|url|channel|changelog|docs)s?"
_DESCRIBED = rf"(?:the|our|my|this|these|their) (?:(?!(?:on|of|in|at|from)\b)[\w-]++ ){{0,2}}?{_NOUN}\b"
_WHOLE = spaced(
    rf"(?:(?:the )?contents? (?:of|on|at) |(?:any|some)thing (?:on|at|in) )?(?:(?:{_DESCRIBED}|{_NOUN})(?: at|:)? )?"
    r"(?:(?:any|either|one) of |either )?"
)
_AFTERWORD = spaced(r" (?:channel|page|site|feed|blog)s?\b")
_IT = spaced(rf"(?:(?:any|either|one) of them|it|its contents?|they|{_DESCRIBED})\b")
_JSON = spaced(r"(?:the )?json (?:at|in|from|on|of) ")
_PART = (
    r"(?:the |its )?(?:(?P<json>json(?: (?:value|field|key|path))?|field|key)(?! (?:at|in) ) "
    r"|(?P<css>(?:css )?selector|css|element) |value of )?"
    rf"(?:(?P<quotation>{QUOTATION})|(?P<bare>#[\w-]++|{PATH}))"
    r"(?: (?:(?P<json_after>field|key)|(?P<css_after>part|element|section|div)|value)\b)?"
)
_PART_ALONE = spaced(_PART)
_PART_OF = spaced(rf"{_PART} (?P<link>on|of|at|in|from) ")
_LIKE_A_SELECTOR = re.compile(r"(?:div|span|main|table|section|article|ul|li|td|p|a|h[1-6])\b|\.|.*[\s>=:#]", re.DOTALL)
_A_PATH = re.compile(r"\w[._\[]")
_STATES = ("status", "state", "health")
_SERVES_JSON = re.compile(r"\b(?:api|json)\b")


class Watched(NamedTuple):
    subjects: tuple[str, ...]
    part: str = ""
    watch: Watch | None = None  # PAGE or JSON, if the wording says which the part is of

    @property
    def is_a_value(self) -> bool:
        return self.watch is not Watch.PAGE and bool(_A_PATH.search(self.part) or self.part in _STATES)


def watched_at(text: str, at: int) -> tuple[Watched, int] | None:
    json, part = _JSON.match(text, at), _PART_OF.match(text, at)
    if json and (found := _whole_at(text, json.end())):
        return found[0]._replace(watch=Watch.JSON), found[1]
    whole = _whole_at(text, at)
    # `data.info` could be a domain, but not with "at" and another address after it.
    inner = part and _whole_at(text, part.end())
    if part and inner and is_url(inner[0].subjects[0]) and (not whole or whole[1] < inner[1]):
        return _with_part(inner[0], part, part["link"].lower()), inner[1]
    return whole


def mention_at(text: str, at: int, earlier: Watched) -> tuple[Watched, int] | None:
    """Something that was named earlier, or a part of it."""
    if match := _IT.match(text, at):
        return earlier, match.end()
    if not earlier.part and is_url(earlier.subjects[0]) and (part := _PART_ALONE.match(text, at)):
        return _with_part(earlier, part, "on" if part["quotation"] else ""), part.end()
    return None


def _whole_at(text: str, at: int) -> tuple[Watched, int] | None:
    lead = _WHOLE.match(text, at)
    subjects, end = subjects_at(text, lead.end() if lead else at)
    if not subjects and text[at : at + 4].lower() == "the ":  # "the #support channel"
        subjects, end = subjects_at(text, at + 4)
    afterword = _AFTERWORD.match(text, end)
    return (Watched(subjects), afterword.end() if afterword else end) if subjects else None


def _with_part(whole: Watched, match: re.Match[str], link: str) -> Watched:
    part = match["bare"] or without_marks(match["quotation"])
    watch = None
    if match["json"] or match["json_after"]:
        watch = Watch.JSON
    elif match["css"] or match["css_after"]:
        # "The pricing section" describes a part, and selects none.
        watch = Watch.PAGE if match["css"] or match["quotation"] or _LIKE_A_SELECTOR.match(part) else None
    elif part.startswith("#") or (link in ("on", "of") and (match["quotation"] or part.startswith("."))):
        watch = Watch.PAGE
    elif link in ("at", "in", "from") and not (match["quotation"] and _LIKE_A_SELECTOR.match(part)):
        watch = Watch.JSON
    return Watched(whole.subjects, part, watch)


def gate_of(watched: Watched, awaited: Event | Condition) -> Gate:
    if len(watched.subjects) > MOST_SUBJECTS:
        raise BadInput(f"A gate can watch up to {MOST_SUBJECTS} addresses or channels.")
    subjects, part, watch = tuple(dict.fromkeys(watched.subjects)), watched.part, watched.watch
    first = subjects[0]
    if not is_url(first):
        if watch or awaited is Event.OUTAGE or isinstance(awaited, Condition):
            raise BadInput(f"A channel can be watched only for new messages: `when {first} has new messages`.")
        return Gate(watch=Watch.CHANNEL, subjects=subjects)
    as_page, as_json = f"`when {quoted(part)} on {first} changes`", f"when JSON {quoted(part)} at {first}"
    if isinstance(awaited, Condition):
        if not (part or watch):
            raise BadInput(
                f"Only a JSON value can be compared, as in `when data.price at {first} is below 100`. "
                f"A page can be watched for any change: `when {first} changes`."
            )
        if watch is Watch.PAGE or not (watch or _A_PATH.search(part) or _SERVES_JSON.search(first)):
            raise BadInput(
                f"Only a JSON value can be compared. If {shown(part)} is one, write `{as_json} is …`. "
                f"If it is a CSS selector, I can watch it for any change: {as_page}."
            )
        return Gate(watch=Watch.JSON, subjects=subjects, part=part, condition=awaited)
    if awaited is Event.CHANGE:
        if part and not watch:
            raise BadInput(
                f"I can't tell what {shown(part)} is. If it is a CSS selector, write {as_page}. "
                f"If it is a JSON value, write `{as_json} changes`. For the whole page: `when {first} changes`."
            )
        return Gate(watch=watch or Watch.PAGE, subjects=subjects, part=part)
    if part and awaited is Event.OUTAGE:
        raise BadInput(f'For the site itself, write `when {first} is down`. For a value, `{as_json} is "down"`.')
    if part or awaited is Event.MESSAGE:
        raise BadInput(f"Only a whole feed can be watched for what is new: `when {first} has new items`.")
    return Gate(watch=Watch.UP if awaited is Event.OUTAGE else Watch.FEED, subjects=subjects)
