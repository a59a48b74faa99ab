"""What `features` does. A scene is one person's acts, each with a pattern that its answer must match.

A pattern's named groups fill in later acts, and `{n}` differs each time. A scene leaves things as it found them, or
near enough that it can be played again.
"""

from benchmarks.stock import BUSY

Scene = tuple[str, dict[str, str]]

_ID = r"\b(?P<id>[b-df-hj-np-tv-z][b-df-hj-np-tv-z2-9]{5})\b"
_LISTED = r"b\d{6}"
FLOW = "{name: hello, steps: [{id: notes, tool: search_memory, with: {query: tea}}], output: Hello}"

# [A label] presses the last answer's button that begins so, and "submit" sends the open form.
_ANYONE = (
    {
        'remind {eng} daily at 9am UTC "Tea {n}"': _ID,
        "actually make it 8:30am": "8:30",
        "show {id}": "Tea",
        "edit {id} 10am": "10",
        "edit {id} late 2 hours": "2 hours",
        "skip {id}": "Skipped",
        "undo {id}": "Restored",
        "pause {id} for 2 weeks": "Paused",
        "resume {id}": "Resumed",
        "run {id}": "Running now",
        "audit {id}": "created",
        "cancel {id}": "Cancelled",
    },
    {
        'post in {eng} every Friday at 4pm UTC "Cake {n}"': _ID,
        "[Pause]": "Paused",
        "[Resume]": "Resumed",
        "[Run now]": "Running now",
        "[Edit]": "Edit",
        "submit": "Cake.*Next",
        "show {id}": "Cake",
        "[Cancel]": "Cancelled",
        "duplicate {id}": "Copied.*" + _ID,
        "delete {id}": "Cancelled",
    },
    {"list": _LISTED, "[Next]": _LISTED, "list all": _LISTED, "list mine": "b0", "list messages": _LISTED},
    {"list {stocked}": _LISTED, "list paused": "(?i)paused", "list ended": "(?i)ended|finished"},
    {"search standup notes": _LISTED, "search 17:": _LISTED, "search zebra": "found no schedule|Done"},
    {"history": _LISTED, f"history {BUSY}": "(?i)sent|succeeded", f"why didn't {BUSY} go out?": "(?i)sent|succeeded"},
    {"week": "(?i)seven days", "attention": _LISTED, "help": "remind", "settings": "clock", "dashboard": "http"},
    {"timezone Berlin": "Berlin", "timezone": "Berlin", "clock 24": "24"},
    {"report": "% success"},
    {"report 1": "% success"},
    {"export csv": "sending you"},
    {"import": "Import this", "[Import]": "Imported"},
)
# It comes last, as the bot then checks each author, and finds that the stand-ins have none of the stock's.
_BULK = {
    "pause all in {stocked}": "Pause",
    "[Pause]": "Paused [1-9]",
    "resume them": "Resume",
    "[Resume]": "Resumed [1-9]",
}
_OWNERS = (
    {
        "prompt every Friday at 3pm UTC in {eng}: say hello {n}": _ID,
        "preview {id}": "Previewing",
        "cancel {id}": "Cancelled",
        "result b000001": "Latest result",
    },
    {"list prompts": _LISTED, "list {member}": _LISTED, "pause all": "Pause"},
    {"audit": "Audit trail", "admin": "(?i)quota"},
    {"agents": "default", "memory": "standup", "memory standup": "standup", "conversation": "agent"},
    {"prompts save greeting: say hello {n}": "greeting", "prompts": "greeting", "prompts forget greeting": "Forgot"},
    {"flows save ```{flow}```": "hello", "flows": "hello", "flows hello": "version 1", "flows forget hello": "Forgot"},
    {"routines": "default", "tasks": "standup"},
    {"quota members 900": "900", "holidays Germany": "Germany", "log {support}": "post pauses", "log off": "is off"},
    {"protect {support}": "Only admins", "unprotect {support}": "no longer protected"},
)
_AMONG_PEOPLE = (
    {
        "grant {other}": "can now",
        "revoke {other}": "no longer",
        "block {other}": "no longer",
        "unblock {other}": "again",
    },
    {'remind {eng} daily at 7am UTC "Toast {n}"': _ID, "transfer {id} to {other}": "have asked"},
    {"audit {member}": "Audit trail", "erase {other}": "Erase", "[Erase]": "Erased"},
)


def _by(who: str, *scenes: dict[str, str]) -> list[Scene]:
    return [(who, acts) for acts in scenes]


def _chat(its_own: dict[str, str]) -> list[Scene]:
    more = its_own | {"shortcut": "Remind"}
    members, owners = _by("member", *_ANYONE, more, _BULK), _by("owner", *_ANYONE, *_OWNERS, *_AMONG_PEOPLE, _BULK)
    return members + _by("admin", more) + owners


SLACK, DISCORD = _chat({"home": "Needs attention"}), _chat({"suggest show stand": _LISTED})
TERMINAL = _by("owner", *_ANYONE, *_OWNERS, _BULK)

CLI = _by(
    "owner",
    {"health": "(?i)nothing|well"},
    {
        "add --to {to} 'remind here daily at 9am saying Tea {n}'": _ID,
        "show {id}": "Tea",
        "set {id} 'late 2 hours'": "2 hours",
        "skip {id}": "Skipping",
        "undo {id}": "Active",
        "pause {id}": "Paused",
        "resume {id}": "Active",
        "run {id}": "Queued",
        "duplicate {id}": "Paused",
        "cancel {id}": "Cancelled",
    },
    {"list": _LISTED, "list --to {stocked}": _LISTED, "list --search zebra": "0 schedules", "list --json": _LISTED},
    {
        "history": _LISTED,
        f"history {BUSY} --json": "succeeded",
        "result b000001": "All is well",
        "audit": "Audit trail",
    },
    {"pause-all --to {stocked} --yes": "Paused", "resume-all --to {stocked} --yes": "Resumed"},
    {"transfer b000022 --to slack:U0OTHER --yes": "now", "grant slack:U0OTHER": "can now"},
    {"revoke slack:U0OTHER": "no longer", "erase slack:U0OTHER --yes": "Erased"},
    {"memory standup": "standup", "routines": "default", "when 'tomorrow at 9am'": "9am"},
    {"wake b000000": "Queued", "stop b000000": "Active", "preview b000001": "Queued"},
    {"flow import flow.yaml": "hello", "flow list": "hello", "flow show hello": "steps", "flow run hello": "Hello"},
    {"flow forget hello": "Forgot", "token new t{n}": ".{20}", "token list": "operator", "dashboard": "http"},
    {"import rows.csv": "Imported", "export": "standup", "report": "By schedule"},
    {"backup {n}.db": "Saved"},
)

_WRITES = {
    'POST schedules {{"text": "Tea {n}", "when": "daily at 9am", "zone": "UTC", "to": "{to}"}}': '"id":"(?P<id>\\w+)"',
    'PATCH schedules/{id} {{"when": "daily at 10am"}}': "10",
    "POST schedules/{id}/pause": '"paused"',
    "POST schedules/{id}/resume": '"active"',
    "POST schedules/{id}/run": '"run"',
    "DELETE schedules/{id}": '"cancelled"',
}
_TASKS = {"GET tasks": '"id":"(?P<id>\\w+)"', "POST tasks/{id}/complete": "completed"}
API = _by("member", _WRITES) + _by("owner", _WRITES, _TASKS)
