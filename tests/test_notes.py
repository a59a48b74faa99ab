"""Storing and finding what agents remember."""

import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import insert

from whenbot.config.errors import BadInput
from whenbot.config.settings import Settings
from whenbot.store import notes, tables
from whenbot.store.columns import new_id
from whenbot.store.copying import back_up, copy
from whenbot.store.database import Database
from whenbot.store.records import Note

SHELF = notes.Shelf("slack", "T1", "default")


@pytest.fixture
def database():
    with closing(Database(Settings().database)) as database:
        yield database


def note(text, **changes):
    fields = vars(SHELF) | {"circle": "", "schedule_id": "s1", "author": "U1", "created_at": datetime.now(UTC)}
    return Note(id=new_id(), text=text, **fields | changes)


async def save(database, *texts, **changes):
    saved = [note(text, **changes) for text in texts]
    for one in saved:
        assert await database.write(notes.add, one)
    return saved


async def found(database, query, circles=("",), own=None, limit=10):
    return [one.text for one in await database.read(notes.search, SHELF, circles, own, query, limit)]


async def test_a_note_is_kept_once_for_each_schedule_circle_and_shelf(database):
    [first] = await save(database, "tea")
    assert not await database.write(notes.add, again := note("tea"))
    for change in ({"schedule_id": "s2"}, {"circle": "C1"}, {"agent": "other"}, {"workspace": "T2"}):
        await save(database, "tea", **change)
    assert vars(await database.read(notes.get, first.id)) == vars(first)
    assert await database.read(notes.get, again.id) is None


async def test_a_full_memory_refuses_a_note_and_drops_none(database, monkeypatch):
    monkeypatch.setattr(notes, "MOST_NOTES", 2)
    await save(database, "one", "two")
    with pytest.raises(BadInput, match="full"):
        await save(database, "three")
    assert not await database.write(notes.add, note("one"))
    await save(database, "another's", schedule_id="s2")
    assert await found(database, "") == ["another's", "two", "one"]


@pytest.mark.parametrize("query", ["plan", ""])
async def test_a_search_sees_only_its_shelf_its_circles_and_its_own(database, query):
    await save(database, "public plan")
    await save(database, "shared plan", circle="C1")
    await save(database, "own plan", circle="C1 C2")
    await save(database, "neighbour's plan", circle="C1 C2", schedule_id="s2")
    await save(database, "earlier plan", circle="C3")
    for change in ({"agent": "other"}, {"workspace": "T2"}, {"platform": "discord"}):
        await save(database, "foreign plan", circle="C1 C2", **change)
        await save(database, "foreign plan", circle="C9", **change)
    assert await database.read(notes.circles, SHELF) == ["", "C1", "C1 C2", "C3"]
    assert await found(database, query, ["", "C1", "C9"], ("C1 C2", "s1")) == ["own plan", "shared plan", "public plan"]
    assert await found(database, query, []) == []


async def test_more_and_rarer_matches_come_first_and_then_the_newer(database):
    await save(database, "budget report", "budget", "old report", "a much longer and newer report", "lunch")
    await save(database, *(f"budget {number}" for number in range(9)), circle="unseen")
    ranked = ["budget report", "budget", "a much longer and newer report", "old report"]
    assert await found(database, "report budget unheard") == ranked
    assert await found(database, "report budget", limit=2) == ranked[:2]
    assert await found(database, "unheard") == []


async def test_a_word_is_found_in_its_other_forms(database):
    pairs = {
        "deadlines": "The deadline moved",
        "CAFE": "at the café",
        "Zoë": "ZOE is away",
        "example": "mail ann@example.com",
        "retry": "see src/max_retry.py",
        "apollo": "“Apollo”🚀",
        "Москва": "офис Москва",
        "서울": "서울 사무소",
        "हिन्दी": "हिन्दी सीखना",
        "4521": "ticket OPS-4521",
        "will": "Will knows",
    }
    await save(database, *pairs.values())
    assert {query: await found(database, query) for query in pairs} == {query: [one] for query, one in pairs.items()}


async def test_filler_words_count_only_when_alone_or_in_capitals(database):
    await save(database, "deadline on Friday", "what is the point", "ask IT")
    assert await found(database, "What is the deadline?") == ["deadline on Friday"]
    assert await found(database, "what") == ["what is the point"]
    assert await found(database, "IT deadline") == ["ask IT", "deadline on Friday"]


async def test_a_query_is_only_ever_text(database):
    await save(database, "tea", "coffee")
    long = "tea " + " ".join(f"w{number}" for number in range(5000))
    for query in ('"tea', "NOT tea", "-tea*", "text:tea", "NEAR(tea", "!tea & x:*", "';tea\\", "\0tea\ud800", long):
        assert await found(database, query) == ["tea"]
    assert await found(database, "x" * 5000) == []
    assert await found(database, '"*" \0 \u0301') == ["coffee", "tea"]


async def test_a_word_in_thousands_of_notes_is_found_quickly(database):
    rows = [vars(note(f"tea {number}")) for number in range(5000)]
    await database.write(lambda connection: connection.execute(insert(tables.note), rows))
    began = time.process_time()
    assert await found(database, "tea 7", limit=2) == ["tea 7", "tea 4999"]
    assert time.process_time() - began < 2


async def test_a_listing_crosses_agents_and_circles(database):
    await save(database, "tea here", agent="other", circle="C1")
    await save(database, "tea there", workspace="T2")
    await save(database, "tea afar", "coffee", platform="discord")

    async def listed(*arguments):
        return [one.text for one in await database.read(notes.listed, *arguments)]

    assert await listed("slack", "T1", "tea", None) == ["tea here"]
    assert await listed("slack", None, "", None) == ["tea there", "tea here"]
    assert await listed(None, None, "tea", 2) == ["tea afar", "tea there"]
    assert await listed("slack", "", "", None) == []


async def test_a_forgotten_note_leaves_no_words_to_the_next(database):
    _, tea = await save(database, "coffee", "tea")
    assert await database.write(notes.forget, [*map(str, range(10_000)), tea.id]) == 1
    await save(database, "water")
    assert await found(database, "tea coffee") == ["coffee"]


async def test_a_backup_has_no_trace_of_a_forgotten_note(database, tmp_path):
    secret, _ = await save(database, "zanzibar", "quokka")
    await database.write(notes.forget, [secret.id])
    await back_up(database, file := tmp_path / "backup.db")
    assert (b"anzibar" in file.read_bytes(), b"quokka" in file.read_bytes()) == (False, True)


async def test_the_index_survives_a_backup_a_vacuum_and_a_copy_back(database, tmp_path):
    first, *_ = await save(database, "apples", "pears", "plums")
    await back_up(database, file := tmp_path / "backup.db")
    with closing(Database(file)) as backup:
        await backup.write(notes.forget, [first.id])
        with closing(sqlite3.connect(file)) as raw:
            raw.execute("VACUUM")
        assert await found(backup, "apple pear") == ["pears"]
        await copy(backup, database)
    assert await found(database, "apple pear") == ["pears"]
