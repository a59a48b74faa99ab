"""Reads as much of the settings as is right, for the commands that mend the rest."""

import os
from dataclasses import dataclass

from whenbot.cli.setup import checked_settings
from whenbot.config.definitions import Definitions
from whenbot.config.errors import SettingError
from whenbot.config.settings import ENV_FILE, TOML_FILE, Settings


@dataclass(frozen=True)
class Salvage:
    settings: Settings  # with a default in the place of each that is wrong
    faults: dict[str, str]  # by the setting's or file's name


def salvage() -> Salvage:
    faults: dict[str, str] = {}
    settings = None
    while settings is None:
        try:
            settings = checked_settings()
        except SettingError as error:
            first_word = str(error).split()[0]
            name = first_word if first_word.isupper() else ENV_FILE
            if name in faults:
                raise
            faults[name] = str(error)
            # An empty setting counts as unset, and .env does not override it.
            os.environ.update({"PYTHON_DOTENV_DISABLED": "1"} if name == ENV_FILE else {name: ""})
    try:
        _ = settings.definitions
    except SettingError as error:
        faults[TOML_FILE] = str(error)
        vars(settings)["definitions"] = Definitions()
    return Salvage(settings, faults)
