"""Has the checks of one import ask each question once, however many rows depend on the answer."""

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import replace
from typing import Any, cast

from whenbot.platforms.adapter import Adapter
from whenbot.schedules.checks import Checks
from whenbot.schedules.flows import Document
from whenbot.schedules.shaping import hosts_of
from whenbot.store.records import Schedule


def remembering(checks: Checks) -> Checks:
    adapters = {platform: cast(Adapter, _Remembering(one)) for platform, one in checks.adapters.items()}
    return replace(checks, adapters=adapters, catalogue=_once(checks.catalogue, _what_is_catalogued))


class _Remembering:
    def __init__(self, adapter: Adapter) -> None:
        self.platform = adapter.platform
        for name in ("person", "members", "channel", "prepare_to_post", "prepare_to_read", "prepare_to_message"):
            setattr(self, name, _once(getattr(adapter, name), lambda *arguments: arguments))
        self.access = _once(adapter.access, lambda *asked: (*asked[:2], frozenset(one.token for one in asked[2])))


def _once(ask: Callable[..., Awaitable[Any]], key_of: Callable[..., Hashable]) -> Callable[..., Awaitable[Any]]:
    answers: dict[Hashable, Any] = {}

    async def remembered(*arguments: object) -> Any:
        if (key := key_of(*arguments)) not in answers:
            answers[key] = await ask(*arguments)
        return answers[key]

    return remembered


def _what_is_catalogued(what: Schedule | Document) -> Hashable:
    if isinstance(what, Document):
        return what.source
    reach = (what.targets, what.sources, what.recipients, what.each, hosts_of(what)) if what.options_json else ()
    return what.kind, what.options_json, reach
