"""The quick ways to a page of schedules, a twin or a live run give what the plain way would."""

import random
from dataclasses import replace
from datetime import timedelta
from itertools import product

import pytest

from tests.bot import START, on
from tests.rows import HOUR, Rows
from whenbot.cards.lists import list_card
from whenbot.schedules.administration import Administration
from whenbot.store import finding, listing, runs, schedules
from whenbot.store.finding import Filter, Selection
from whenbot.store.schedules import Scope
from whenbot.store.states import LIVE, Kind, Status

pytestmark = on("slack")


@pytest.fixture
def rows(bot, monkeypatch):
    monkeypatch.setattr(listing, "COUNTED", 5)
    monkeypatch.setattr(listing, "COUNTED_IN_A_SEARCH", 5)
    return Rows(bot)


async def test_every_page_is_that_of_the_whole_sorted_list(stage, rows):
    dice, like, member = random.Random(1), await rows.schedule(status="paused"), stage.ids["member"]
    many = []
    for _ in range(150):
        status = dice.choice([*Status, Status.ACTIVE, Status.ACTIVE])
        fields = {"platform": ("slack", "slack", "discord"), "workspace": (stage.workspace, "other", "")}
        fields |= {"author": (member, "U2"), "kind": tuple(Kind), "text": ("tea", "coffee")}
        fields |= {"created_at": (START, START - HOUR), "next_slot": (START, START + HOUR)}
        drawn = {name: dice.choice(choices) for name, choices in fields.items()}
        many.append(like.but(**drawn | ({} if status is Status.ACTIVE else {"next_slot": None}), id="", status=status))
    await rows.database.write(schedules.add, many)
    scopes = (Scope(), Scope("slack", stage.workspace), Scope("slack", stage.workspace, member))
    filters = (
        *(Filter(), Filter(statuses=tuple(Status)), Filter(statuses=(Status.PAUSED,)), Filter(platform="discord")),
        *(Filter(kinds=(Kind.MESSAGE, Kind.FLOW)), Filter(kinds=(Kind.PROMPT, Kind.ROUTINE)), Filter(author="U2")),
        *(Filter(words=("tea",)), Filter(words=("water",)), Filter(place=stage.ids["eng"], statuses=LIVE)),
    )
    for scope, filter in product(scopes, filters):
        whole = await rows.database.read(finding.ids, Selection(scope, filter))
        for offset in (0, 4, 400):
            found = await rows.database.read(listing.page, Selection(scope, replace(filter, offset=offset, limit=2)))
            start, most = min(offset, max(len(whole) - 1, 0) // 2 * 2), max(5, offset + 4)
            assert [one.id for one in found.listed] == whole[start : start + 2]
            assert (found.offset, found.total, found.more) == (start, min(len(whole), most), len(whole) > most)


async def test_a_list_that_was_not_counted_to_its_end_says_so_and_has_a_next_page(rows):
    for _ in range(9):
        await rows.schedule()
    cards = [list_card(await rows.views.page(await rows.actor(), n, 2, False), False, START) for n in (3, 4)]
    assert [card.title for card in cards] == ["Over 8 schedules, page 3", "9 schedules, page 4 of 5"]
    assert [button.label for button in cards[0].buttons] == ["Previous", "Next"]


@pytest.mark.parametrize("hidden", [0, 20])
async def test_a_search_counts_the_same_however_many_matches_are_hidden(bot, rows, hidden):
    for _ in range(hidden):
        await rows.schedule(where="secret", next_slot=START)
    public = [await rows.schedule(next_slot=START + n * HOUR) for n in range(1, 5)]
    filter = Filter(words=("watch",), limit=2)
    page = await Administration(bot.operations).finder.page(await rows.actor("admin"), filter)
    assert ([view.schedule for view in page.views], page.total, page.more) == (public[:2], 4, False)


async def test_a_twin_is_found_at_a_time_when_many_are_due(rows):
    twin = await rows.schedule("message", next_slot=START)
    crowd = await rows.schedule("message", where="secret", next_slot=START)
    await rows.database.write(schedules.add, [crowd.but(id="", created_at=START - HOUR)] * 600)
    assert await rows.database.read(schedules.alike, twin.but(id="")) == [twin]


async def test_a_live_run_is_found_after_a_long_history(rows):
    long, other = await rows.schedule(), await rows.schedule()
    past = [runs.new(long, START + timedelta(minutes=n), START, "done") for n in range(300)]
    await rows.database.write(runs.add, past)
    live, _ = await rows.run(long, None), await rows.run(other, None)
    assert [one.id for one in await rows.database.read(runs.live, long.id)] == [live]
