"""Wakes when others have written in a channel."""

from datetime import datetime, timedelta

from whenbot.cards.wording import plural
from whenbot.platforms.directory import BOT_NAME, Channel, Said, Transcript
from whenbot.store.options import Step
from whenbot.store.records import Place
from whenbot.store.states import GateAnswer
from whenbot.tools.channels import MESSAGES
from whenbot.tools.gates.digests import mark
from whenbot.tools.gates.findings import address, literal
from whenbot.tools.gates.verdicts import GateBroken, Sighting
from whenbot.tools.gates.watching import Look, in_thread
from whenbot.tools.reach import called, find
from whenbot.tools.tool import Values

OVERLAP = timedelta(minutes=1)  # read twice, since history lags and the platform's clock is not ours
_IDLE = timedelta(hours=1)  # while nothing is said, the starting point is stored only this often
_LONGEST = 1_000  # characters of a message


async def watch(look: Look) -> Sighting:
    adapter, reach = look.watching.adapter, look.watching.reach
    if (source := find(reach.sources, look.subject)) is None:
        raise GateBroken(f"{look.subject} is not among the channels that this schedule may read.")
    since = datetime.fromisoformat(str(look.before["since"])) if look.before else reach.now - OVERLAP

    async def read() -> Transcript:
        if source.is_person:
            return await adapter.read_dm(source.id, since, MESSAGES)
        return await adapter.read(Channel(source.id, reach.workspace, source.name, source.private), since, MESSAGES)

    transcript = await look.probe(Step(tool="read_channel", arguments={"channel": called(source)}), read)
    return await in_thread(_sighting, look, source, since, transcript)


def _sighting(look: Look, source: Place, since: datetime, transcript: Transcript) -> Sighting:
    now, name = look.watching.reach.now, literal(called(source))
    seen = stored if isinstance(stored := look.before.get("seen"), dict) else {}
    new = [said for said in transcript.messages if said.author != BOT_NAME and _mark(said) not in seen]
    quiet = f"Nothing new in {name}."
    if look.before and not new and (transcript.cut_short or now - since < _IDLE):
        return Sighting(look.before, quiet)
    since = max(since, now - OVERLAP)
    times = {key: float(str(at)) for key, at in seen.items()} | {_mark(said): said.at.timestamp() for said in new}
    state: Values = {
        "since": since.isoformat(),
        "seen": {key: at for key, at in times.items() if at >= since.timestamp()},
    }
    if not (look.before and new):
        return Sighting(state, quiet)
    more = ", and perhaps others that I could not read" if transcript.cut_short else ""
    summary = f"{plural(len(new), 'new message')} in {name}{more}:"
    return Sighting(state, summary, GateAnswer.WAKE, [_line(look, said) for said in new], "message")


def _mark(said: Said) -> str:
    """Without its text where it has a link, so that an edit is not news."""
    return mark(f"{said.at.timestamp()} {said.link or (said.author, said.text)}")


def _line(look: Look, said: Said) -> str:
    hidden = look.watching.secrets.hidden
    author, at = literal(hidden(said.author)) or "Someone", said.at.astimezone(look.watching.reach.zone)
    thread = f", in the thread “{literal(hidden(said.thread))}”" if said.thread else ""
    text = literal(hidden(said.text), _LONGEST)
    return f"- **{author}** ({at:%a %H:%M}{thread}): {text} {address(said.link)}".rstrip()
