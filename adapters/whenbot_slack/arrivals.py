"""An event, with what is needed to answer it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from whenbot.platforms.events import Event
from whenbot_slack.api import Json
from whenbot_slack.fields import TEXT, Entered, entered_in


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a person acted. A modal carries this, so that any process can answer there."""

    channel: str = ""  # empty in the App Home
    thread: str = ""
    response_url: str = ""
    in_dm: bool = False  # their DM with the bot

    def metadata(self, shape: str = "") -> str:
        return json.dumps({"origin": asdict(self), "shape": shape})


@dataclass(frozen=True, slots=True)
class Modal:
    """An open modal, as it was when the person acted in it."""

    id: str
    hash: str
    title: str
    origin: Origin
    shape: str  # see `views.shape_of`
    entered: Mapping[str, Entered]

    @classmethod
    def of(cls, view: Json) -> "Modal":
        kept = json.loads(view["private_metadata"])
        origin = Origin(**kept["origin"])
        return cls(view["id"], view["hash"], view["title"]["text"], origin, kept["shape"], entered_in(view))

    @property
    def typed(self) -> list[Entered]:
        return [one for one in self.entered.values() if one.element == TEXT and one.value.strip()]


@dataclass(frozen=True)
class Arrival:
    event: Event
    origin: Origin = field(default_factory=Origin)
    trigger: str = ""  # opens one modal, within three seconds
    modal: Modal | None = None
