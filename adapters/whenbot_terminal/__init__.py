"""The terminal as a chat platform: one person, and any channel that they care to name."""

from whenbot.config.settings import Settings
from whenbot.platforms.adapter import Adapter


def create(settings: Settings) -> Adapter:
    from rich.console import Console

    from whenbot_terminal.adapter import TerminalAdapter
    from whenbot_terminal.keyboard import attached_keyboard
    from whenbot_terminal.screen import Screen

    return TerminalAdapter(settings, attached_keyboard(), Screen(Console()))
