"""Schedules as YAML: what is read, what is refused, and what survives a round trip."""

import json
import os
import stat
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.cli import whenbot
from tests.exchange import export_from, import_into
from tests.timing.generated import one_of, phrases, seeded, settled, viewpoints
from whenbot.config.settings import Settings
from whenbot.platforms.posts import File
from whenbot.schedules import uploads
from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.clauses import read_clauses
from whenbot.schedules.exchange import Format
from whenbot.schedules.exchange.rows import Row
from whenbot.schedules.operations import Operations
from whenbot.schedules.proposals import Proposal
from whenbot.schedules.rights import Act
from whenbot.store import flows, saved_prompts, schedules
from whenbot.store.database import Database
from whenbot.store.states import Kind

EXAMPLES = Path(__file__).parents[1] / "examples"
ONE = "- when: every hour\n  to: slack:C1\n"


def imported(text, *options):
    Path("in.yaml").write_text(text, "utf-8", newline="")
    return whenbot("import", "in.yaml", *options)


def listed():
    return json.loads(whenbot("list", "--json").out)


@pytest.mark.parametrize("text", ["no", "9:30", "1.10", "0123", "2030-01-01", "123456789012345678901", "a#b"])
def test_a_value_is_taken_as_it_was_typed(text):
    assert imported(f"{ONE}  text: {text}  # a comment\n").code == 0
    assert listed()[0]["text"] == text


def test_a_long_discord_id_keeps_every_digit(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "token")
    imported("- {when: '14:30', to: [1234567890123456789, '#news'], text: hi}")
    assert listed()[0]["to"] == "discord:1234567890123456789,discord:#news"


@pytest.mark.parametrize(
    ("rest", "line", "cause"),
    [
        ("  text: a\n  text: b", 4, "also on line 3"),
        ("  txet: a", 3, "Did you mean “text”"),
        ("  name: é🚀\r\n  text: see you in #eng", 4, "comment"),
        ("  text: a\n- when: daily\n  to: #eng", 5, "comment"),
        ("  text: *same", 3, "Aliases"),
        ("  <<: *base", 3, "Aliases"),
        ("  text: &more to come", 3, "anchor"),
        ("  text: !important news", 3, "quotes"),
        ("  text: [draft]", 3, "quotes"),
        ("  text: note: this", 3, "quotes"),
        ('  text: "never closed\n  name: x', 3, "not valid YAML"),
        ("\ttext: a", 3, "spaces"),
        ("  text:\xa0a", 3, "no-break"),
        ("  text: é\x07", 3, "U+0007"),
        ("  text: a\n- when: 9:30\n  to: slack:C1\n  text: b", 4, "am or pm"),
        ("  text: a\n- just words", 4, "list of schedules"),
        ("  text: a\n  files:\n  - {name: a.png, base64: '%%'}", 5, "base64"),
        ("  text: a\n  replace-previous: maybe", 1, "yes or no"),
        ("  text: a\n  paused-until: daily at 9am", 1, "repeats"),
        ("  text: a\n  flow: x", 1, "kind: flow"),
    ],
)
def test_a_trap_is_refused_with_its_line(rest, line, cause):
    result = imported(ONE + rest)
    assert (result.code, f"Line {line}:" in result.err, cause in result.err, listed()) == (1, True, True, [])


def test_a_file_past_a_limit_is_refused():
    assert "200,000 schedules" in imported("- {}\n" * 200_002).err
    os.truncate("in.yaml", 100_000_001)
    assert "100 MB" in whenbot("import", "in.yaml").err


def test_a_dry_run_reports_the_same_and_writes_nothing():
    team = (EXAMPLES / "team.yaml").read_text("utf-8")
    assert "3 added" in imported(team).out
    before, edited = listed(), team.replace("Standup in 5", "Standup now") + f"{ONE}  text: new\n"
    dry = imported(edited, "--dry-run").out
    assert (listed(), dry.splitlines()) == (
        before,
        [
            "Would import 4 schedules: 1 added, 1 changed, 2 unchanged.",
            "New rows with no zone were read in America/New_York.",
            "Changed standup: text.",
        ],
    )
    assert imported(edited).out == dry.replace("Would import", "Imported")


def test_an_export_is_private_and_takes_its_format_from_its_name():
    imported(f"{ONE}  text: |\n    one 🚀\n    two\n")
    Path("out.yml").write_text("what was there")
    whenbot("export", "out.yml")
    assert Path("out.yml").read_text("utf-8") == whenbot("export", "--format", "yaml").out
    assert "  text: |-\n    one 🚀\n    two\n" in Path("out.yml").read_text("utf-8")
    assert stat.S_IMODE(Path("out.yml").stat().st_mode) == 0o600
    assert whenbot("export").out.startswith("when,to,text,")


awkward = st.lists(
    st.one_of(one_of("no|null|~|: |:| #|#a|- |\n|\n\n| |\t|'|\"|\\|é|🚀|\r|\x85|\u2028|\xa0|---|9:30|*|a"), st.text()),
    min_size=1,
    max_size=6,
).map("".join)


@settings(seeded, max_examples=200)
@given(awkward, st.binary(min_size=1))
def test_any_text_is_read_back_alike_by_whenbot_and_by_other_tools(text, content):
    row = Row(name="a", text=text, files=((text, content),))
    written = Format.YAML.write([row, row])
    assert [row for _, row in Format.YAML.read(written).rows] == [row, row]
    assert yaml.safe_load(written)[0].get("text", "") == text


def some_of(options):
    return st.lists(one_of(options), unique=True, max_size=4)


of_any = some_of('name "it: #1"|description "a; b"|late 2 hours|replace previous')
of_prompts = some_of(
    'budget $5|hold|agent analyst|tools fetch, push|hosts example.com|context memory "open; bugs"|route memory|'
    'timeout 10 minutes|replies ignored|may message slack:U1, slack:#ops|above "<!here> News"|wait 4 hours'
)
work = st.one_of(
    st.tuples(st.just(Kind.MESSAGE), awkward.map("<@U7> {}".format).filter(lambda t: "\0" not in t), st.just([])),
    st.tuples(st.just(Kind.MESSAGE), st.just("soon"), st.just(["heads-up 1 minute"])),
    st.tuples(st.just(Kind.PROMPT), one_of("summarise #bugs\nand this channel|use digest"), of_prompts),
    st.tuples(st.just(Kind.FLOW), one_of("rain city=Oslo|rain@1 city=Rome chance=9"), st.just([])),
)


async def anything(what):
    """A catalogue that has every agent and tool."""


def installed(database, now):
    return SimpleNamespace(database=database, operations=Operations(database, Settings(), {}, anything), now=now)


async def behaviour(bot, now):
    (one,) = await bot.database.read(schedules.listed, schedules.Scope(), False)
    moments = (*one.rule.upcoming(now, 20), *filter(None, [one.next_slot, one.resume_at, one.heads_up_at]))
    own = {"id", "rule_json", "created_at", "changed_at", "paused_at", "next_slot", "resume_at", "heads_up_at"}
    return [at.replace(microsecond=0) for at in moments], one.rule.zone_name, one.model_dump(exclude=own)


@settings(
    seeded,
    max_examples=25,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.filter_too_much],
)
@given(st.data(), viewpoints, work, of_any, one_of("slack:C1|slack:U2 slack:C1/12.34|slack:#eng discord:5"))
@pytest.mark.thorough
async def test_an_export_imports_elsewhere_as_the_same_schedule(data, viewpoint, work, clauses, to):
    (kind, text, more), now, folder = work, viewpoint.now, Path(mkdtemp(dir="."))
    rule = data.draw(phrases.map(lambda phrase: settled(phrase, viewpoint)).filter(bool))
    with closing(Database(folder / "a.db")) as first, closing(Database(folder / "b.db")) as second:
        here, there = installed(first, now), installed(second, now)
        await first.write(saved_prompts.save, "digest", "sum up #eng")
        await first.write(flows.save, "rain", (EXAMPLES / "flows" / "rain.yaml").read_text("utf-8"), now)
        contents = [("a b.png", bytes(range(256)))] * (kind is Kind.MESSAGE and data.draw(st.booleans()))
        files: tuple[File, ...] = await first.write(uploads.keep, OPERATOR, contents, now)
        settings = read_clauses("; ".join(clauses + more))
        made = await here.operations.create(
            OPERATOR, Proposal(kind, rule, text, to.split(), now, settings, declined=("U9",), files=files), now
        )
        if paused := data.draw(st.booleans()):
            until = data.draw(st.sampled_from([None, now + timedelta(days=900)]))
            await here.operations.apply(OPERATOR, Act.PAUSE, made.id, now, until)
        exported = await export_from(here, "yaml")
        there.now += timedelta(days=400 * paused)
        assert await import_into(there, exported, "yaml") == (1, 0, 0)
        assert await export_from(there, "yaml") == exported
        assert await behaviour(there, now) == await behaviour(here, now)
        here.now += timedelta(days=400)
        assert await export_from(here, "yaml") == exported
        assert await import_into(here, exported, "yaml") == (0, 0, 1)
        assert await import_into(here, await export_from(here)) == (0, 0, 1)
