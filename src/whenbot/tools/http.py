"""The one HTTP client for URLs that a person or a model chose."""

import asyncio
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from whenbot.tools.addresses import Guard
from whenbot.tools.aside import aside
from whenbot.tools.fetched import Fetched

if TYPE_CHECKING:
    from whenbot.tools.transfers import Transfers

__all__ = ["Fetched", "Web"]

SECONDS = 30.0  # for one `get`, redirects included


class Web:
    """Usable from any event loop. The work is done aside, so that handshakes and decompression hold up no message."""

    def __init__(self, private: Sequence[str]) -> None:
        self._guard = Guard(private)
        self._transfers: Transfers | None = None

    async def get(self, url: str, hosts: Collection[str]) -> Fetched:
        """Any status is an answer. A refusal, or no answer, is a `ToolError`."""
        return await aside(self._get(url, hosts))

    async def close(self) -> None:
        transfers, self._transfers = self._transfers, None
        if transfers:
            await aside(transfers.close())

    async def _get(self, url: str, hosts: Collection[str]) -> Fetched:
        if self._transfers is None:
            create = await asyncio.to_thread(_load_transfers)
            # Another request may have made one during the import.
            self._transfers = self._transfers or create(self._guard, SECONDS)
        return await self._transfers.get(url, hosts)


def _load_transfers() -> "type[Transfers]":
    from whenbot.tools.transfers import Transfers

    return Transfers
