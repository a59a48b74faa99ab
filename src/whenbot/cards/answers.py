"""Help, questions and refusals."""

from collections.abc import Sequence

from whenbot.cards import wording
from whenbot.cards.actions import Answer
from whenbot.config.settings import Settings
from whenbot.platforms.cards import Card, Code, Line, Strong
from whenbot.platforms.mentions import Mention, Mentioned

_EXAMPLES = (
    "remind me in 1h30m to check the oven",
    'remind #eng every weekday at 9:25am Berlin time "Standup in 5"',
    "tell #incidents when https://status.example.com changes",
    "prompt Fridays at 3pm in #leads: summarise this week's #support and #bugs",
)
_COMMANDS = (
    ("new", "a form, if you would rather fill one in; `edit ID` opens it for a schedule"),
    ("list", "your schedules; also `list all`, `list #eng`, `search WORDS`, `week` and `attention`"),
    ("show ID", "one schedule, with its buttons"),
    ("history ID", "what was sent, and why something was not"),
    ("run ID", "send it now, leaving its next time as it is"),
    ("pause ID", "or `pause ID until Monday`; also `resume`, `skip`, `cancel`, `undo`, `duplicate` and `stop`"),
    ('edit ID every day at 10am in #eng "new text"', "any of the time, the place and the text"),
    ("edit ID late 2 hours", "how late it may still be sent; also `heads-up 1 hour` and `replace previous`"),
    (
        "edit ID budget $5; hold for approval",
        "a prompt's settings; also `agent`, `tools`, `context`, `route`, `for each`",
    ),
    ("preview ID", "a trial run that only you see; `result ID` shows a prompt's latest result"),
    ("agents", "for owners; also `memory`, `prompts`, `flows`, `routines`, `tasks` and `conversation on`"),
    ("report", "how your schedules have done, and what they cost"),
    ("clear", "has the agent forget your conversation"),
    ("timezone Berlin", "the zone in which I read your times; `settings` has your clock and date order too"),
    ("dashboard", "a link to see all this in a browser"),
    ("export", "your schedules as a file; attach one to `import`"),
    ("admin", "for admins: who may do what here, the log channel and the audit trail"),
)


def help_card() -> Card:
    lines: list[Line] = [
        ("Tell me what to send, where and when. Only the bot's owners can schedule a watcher or a prompt.",)
    ]
    lines += [(Code(example),) for example in _EXAMPLES]
    lines.append((Strong("Managing schedules"),))
    lines += [(Code(command), ": ", *prose(meaning)) for command, meaning in _COMMANDS]
    return Card("Whenbot", lines=tuple(lines))


def question_card(prompt: str, approval_id: str, labels: Sequence[str]) -> Card:
    buttons = tuple(Answer(approval_id, position).button(label) for position, label in enumerate(labels))
    return Card(lines=(prose(prompt),), buttons=buttons)


def remark_card(text: str, typed: str = "", also: Line = ()) -> Card:
    return Card(lines=(prose(text) + also,), typed=typed)


def who_can_help(settings: Settings, platform: str, person: str) -> Line:
    if owners := settings.owners_on(platform)[:5]:
        return (" Ask ", *wording.joined((Mention(Mentioned.PERSON, owner) for owner in owners), " or "), ".")
    setting = Code(f"WHENBOT_OWNERS={platform}:{person}")
    return (" It has no owner here yet. To make you one, whoever runs it sets ", setting, " and restarts it.")


def prose(text: str) -> Line:
    """One of our own sentences, in which backticks mark what to type."""
    if len(parts := text.split("`")) % 2 == 0:
        return (text,)
    return tuple(Code(part) if position % 2 else part for position, part in enumerate(parts) if part)
