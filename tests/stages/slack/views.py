"""Triggers, modals and homes: what Slack holds of them, and what it keeps of what is typed."""

import copy
import time
import uuid
from dataclasses import dataclass, field

from tests.stages.slack.limits import check_view
from tests.stages.slack.workspace import Refused

# Each element's key for its initial value, its key in the state, and what that holds while it is empty.
_HOLDS = {
    "plain_text_input": ("initial_value", "value", None),
    "static_select": ("initial_option", "selected_option", None),
    "multi_conversations_select": ("initial_conversations", "selected_conversations", []),
    "multi_users_select": ("initial_users", "selected_users", []),
}


@dataclass
class Modal:
    person: str
    where: str  # as in `Seen`
    id: str = field(default_factory=lambda: f"V{uuid.uuid4().hex[:10].upper()}")
    view: dict = field(default_factory=dict)
    hash: str = ""
    held: dict = field(default_factory=dict)  # by block_id and action_id
    errors: dict = field(default_factory=dict)  # by block_id
    is_open: bool = True
    sent: bool = False  # its form was sent, and has not come back

    @property
    def inputs(self):
        return [block for block in self.view["blocks"] if block["type"] == "input"]

    def value(self, block):
        return self.held[_slot(block)]

    def enter(self, block, value):
        self.held[_slot(block)] = value or _HOLDS[block["element"]["type"]][2]

    def show(self, view):
        """A field whose ids are as they were keeps what is in it, whatever its new initial value."""
        check_view(view, "modal")
        before, self.held, self.errors = self.held, {}, {}
        self.view, self.hash = copy.deepcopy(view), uuid.uuid4().hex
        for block in self.inputs:
            self.enter(block, before.get(_slot(block), block["element"].get(_HOLDS[block["element"]["type"]][0])))

    def payload(self):
        values = {}
        for block in self.inputs:
            kind, action = block["element"]["type"], block["element"]["action_id"]
            values[block["block_id"]] = {action: {"type": kind, _HOLDS[kind][1]: self.value(block)}}
        return {"private_metadata": "", **self.view, "id": self.id, "hash": self.hash, "state": {"values": values}}


class Views:
    def __init__(self, workspace, show_modal, show_home):
        self.trigger_life = 3
        self.modals = []
        self.homes = {}  # by the person's id
        self._workspace = workspace
        self._show_modal = show_modal
        self._show_home = show_home
        self._triggers = {}
        self._exchanged = set()

    def trigger(self, person, where):
        self._triggers[trigger := uuid.uuid4().hex] = person, where, time.monotonic()
        return trigger

    def views_open(self, args):
        trigger = args.get("trigger_id")
        if trigger not in self._triggers:
            raise Refused("invalid_trigger_id")
        if trigger in self._exchanged:
            raise Refused("exchanged_trigger_id")
        person, where, made = self._triggers[trigger]
        if time.monotonic() - made >= self.trigger_life:
            raise Refused("expired_trigger_id")
        self._exchanged.add(trigger)
        self._show(modal := Modal(person, where), args.get("view"))
        self.modals.append(modal)
        return {"view": modal.payload()}

    def views_update(self, args):
        if ("view_id" in args) == ("external_id" in args):
            raise Refused("invalid_arguments")
        name = args.get("view_id") or args["external_id"]
        modal = next((one for one in self.modals if name in (one.id, one.view.get("external_id"))), None)
        if modal is None or not modal.is_open:
            raise Refused("not_found")
        if args.get("hash", modal.hash) != modal.hash:
            raise Refused("hash_conflict")
        self._show(modal, args.get("view"))
        return {"view": modal.payload()}

    def views_publish(self, args):
        if args.get("user_id") not in self._workspace.users:
            raise Refused("invalid_arguments")
        check_view(args.get("view"), "home")
        view = self.homes[args["user_id"]] = {**args["view"], "id": f"VHOME{args['user_id']}", "hash": uuid.uuid4().hex}
        self._show_home(args["user_id"], view)
        return {"view": view}

    def acknowledged(self, modal, answer):
        """Acts on the answer to a submission."""
        match (answer or {}).get("response_action"):
            case None | "clear":
                modal.is_open = False
            case "update":
                self._show(modal, answer["view"])
            case "errors" if answer["errors"] and answer["errors"].keys() <= {one["block_id"] for one in modal.inputs}:
                modal.errors = answer["errors"]
                self._show_modal(modal)
            case _:
                raise Refused("invalid_response_action")

    def _show(self, modal, view):
        name = view.get("external_id") if isinstance(view, dict) else None
        if name and any(one is not modal and one.view.get("external_id") == name for one in self.modals):
            raise Refused("duplicate_external_id")
        modal.show(view)
        self._show_modal(modal)


def _slot(block):
    return block["block_id"], block["element"]["action_id"]
