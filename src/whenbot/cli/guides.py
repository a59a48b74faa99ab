"""Finds each platform's guide."""

import os
from importlib.metadata import entry_points

from whenbot.config.settings import Settings
from whenbot.platforms.guide import Guide


def guides(settings: Settings) -> dict[str, Guide]:
    return {point.name: point.load()(settings) for point in entry_points(group="whenbot.guides")}


def tokenless(settings: Settings) -> list[str]:
    """The platforms that this bot would not connect to."""
    return [platform for platform, guide in guides(settings).items() if not has_tokens(guide)]


def has_tokens(guide: Guide) -> bool:
    return any(os.environ.get(token.setting) for token in guide.tokens)
