import pytest

from tests.rows import Rows
from tests.web.markup import Page


@pytest.fixture
def rows(bot):
    return Rows(bot)


@pytest.fixture
def visit(web):
    """Signs that person in, and opens a page."""

    async def open_as(name, address="/scheduler"):
        return await Page.at(await web.browser(name), address)

    return open_as
