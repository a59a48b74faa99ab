import pytest

from whenbot.platforms.posts import Fault, PlatformError
from whenbot_discord import roles


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(roles, "PAGE", 2)


async def test_everyone_is_every_person_on_every_page(stage, adapter):
    people = [stage.ids[name] for name in ("owner", "admin", "member", "other", "guest", "closed")]
    assert await adapter.members(stage.workspace, stage.workspace) == people


async def test_a_server_too_large_to_search_is_refused_without_reading_on(stage, adapter, monkeypatch):
    monkeypatch.setattr(roles, "MOST_MEMBERS", 3)
    with pytest.raises(PlatformError, match="Name the people") as raised:
        await adapter.members(stage.workspace, stage.ids["team"])
    assert raised.value.fault is Fault.TARGET
    assert sum(path.endswith("/members") for _, path, _ in stage.rest.requests) == 2
