"""A sheet as a browser shows it and sends it back. Nothing is stored until it is saved."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from pydantic import TypeAdapter, ValidationError

from whenbot.cards.fields import FIELDS, with_answers
from whenbot.config.errors import BadInput
from whenbot.platforms.forms import Entry, FormLimits
from whenbot.schedules.actors import Actor
from whenbot.schedules.sheets import TARGETS, Key, Sheet, Values, tidied
from whenbot.store.records import Schedule
from whenbot.web.pages import names
from whenbot.web.pages.names import Names

WHERE = Key.TO  # the one field that stands for all three of a sheet's
_WITH_MENTIONS = (Key.TEXT, Key.GATE)


@dataclass(frozen=True)
class Opening:
    """What the form was opened with. It travels in the form, so it tells only what was touched, and gives no right."""

    id: str
    version: int
    values: dict[Key, str]
    targets: Names
    mentions: Names
    rule_json: str

    @classmethod
    def of(cls, actor: Actor, sheet: Sheet, schedule: Schedule | None) -> Self:
        mentions = names.of_mentions(schedule, "\n".join(sheet.opened[key] for key in _WITH_MENTIONS))
        targets, rule = names.of_targets(actor, schedule), schedule.rule_json if schedule else ""
        return cls(secrets.token_hex(8), sheet.version, dict(sheet.opened), targets, mentions, rule)

    @staticmethod
    def sent_in(form: Mapping[str, str]) -> "Opening":
        try:
            opening = _OPENING.validate_json(form.get("opening", ""))
        except ValidationError:
            opening = None
        if opening is None or opening.values.keys() != set(Key):
            raise BadInput("That form is out of date, so nothing was saved. Open it again.")
        return opening

    @property
    def packed(self) -> str:
        return _OPENING.dump_json(self).decode()

    def shown(self, values: Values) -> Values:
        mentioning = {key: names.show_mentions(values[key], self.mentions) for key in _WITH_MENTIONS}
        return {**values, **mentioning, WHERE: names.show_targets(values, self.targets)}

    def filled(self, current: Sheet, form: Mapping[str, str]) -> Sheet:
        """`current` is as the editor opens it now. One of another version can only be merged, and never saved."""
        shown = self.shown(self.values)
        keys = (key for key in Key if key in form and (key is WHERE or key not in TARGETS))
        typed: dict[str, str] = {key: form[key] for key in keys if tidied(form[key]) != _as_sent(key, shown[key])}
        typed |= {key: names.read_mentions(typed[key], self.mentions) for key in _WITH_MENTIONS if key in typed}
        if WHERE in typed:
            typed.update(names.read_targets(typed[WHERE], self.targets, self.values).items())
        if current.schedule_id and current.version != self.version:
            current = replace(current, opened=self.values, values=self.values, version=self.version)
        return with_answers(current, typed, FormLimits())


_OPENING = TypeAdapter(Opening)


def _as_sent(key: Key, value: str) -> str:
    """A browser takes a lone CR for the end of a line, and drops the ends of lines from a field that has only one."""
    value = value.replace("\r\n", "\n").replace("\r", "\n")
    return value if FIELDS[key].entry is Entry.LINES else value.replace("\n", "")
