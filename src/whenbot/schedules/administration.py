"""The operations of administration, put together for chat, the CLI and the dashboard."""

from whenbot.schedules.audits import Audits
from whenbot.schedules.bulk import Bulk
from whenbot.schedules.erasure import Erasure
from whenbot.schedules.finding import Finder
from whenbot.schedules.operations import Operations
from whenbot.schedules.people import People
from whenbot.schedules.policies import Policies
from whenbot.schedules.transfers import Transfers


class Administration:
    def __init__(self, operations: Operations) -> None:
        database, settings, adapters = (
            operations.checks.database,
            operations.checks.settings,
            operations.checks.adapters,
        )
        self.finder = Finder(database, adapters, operations.views)
        self.bulk = Bulk(database, self.finder, operations.checks)
        self.people = People(database, settings, adapters)
        self.transfers = Transfers(database, operations, self.finder, self.people)
        self.policies = Policies(database, operations, self.finder)
        self.audits = Audits(database, operations.views)
        self.erasure = Erasure(database, self.people)
