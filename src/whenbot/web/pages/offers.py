"""The tabs and buttons to offer a person. `rights` decides, here and again when one is used."""

from collections.abc import Callable
from typing import ParamSpec

from whenbot.cards.schedule import acts_on, button_for
from whenbot.config.errors import NotAllowed
from whenbot.schedules import rights
from whenbot.schedules.actors import Actor
from whenbot.schedules.rights import Act
from whenbot.schedules.views import View

P = ParamSpec("P")


def tabs_for(actor: Actor) -> dict[str, str]:
    """Their addresses, by name."""
    of_owners = {"Heartbeat": "/heartbeat", "Tasks": "/tasks"} if _passes(rights.check_owner, actor, "") else {}
    return {"Schedules": "/scheduler", **of_owners, "Report": "/report", "Tokens": "/tokens"}


def acts_for(actor: Actor, view: View) -> dict[Act, str]:
    """With their labels."""
    schedule = view.schedule
    allowed = (act for act in acts_on(view) if _passes(rights.check_act, actor, act, schedule, view.readable))
    return {act: button_for(act, schedule).label for act in allowed}


def _passes(check: Callable[P, None], *args: P.args, **kwargs: P.kwargs) -> bool:
    try:
        check(*args, **kwargs)
    except NotAllowed:
        return False
    return True
