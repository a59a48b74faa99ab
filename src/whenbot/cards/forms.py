"""The schedule form, whole or in pages, and the cards around it."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum, auto

from whenbot.cards import wording
from whenbot.cards.answers import prose
from whenbot.cards.fields import FIELDS, field_of
from whenbot.cards.schedule import draft_card
from whenbot.platforms.cards import Button, Card, Line, Strong
from whenbot.platforms.forms import OPENS_FORM, Form, FormLimits
from whenbot.schedules.drafts import Draft
from whenbot.schedules.rights import Act
from whenbot.schedules.sheets import Checked, Errors, Key, Offer, Sheet, seal_of
from whenbot.store.states import Status

_QUOTE = 500
_ALL_ERRORS = 2_000  # characters


class Page(StrEnum):
    MAIN = auto()
    ALL = auto()  # where every field fits on one form: the main ones, and those under More
    TIMES = auto()
    DETAILS = auto()
    MORE = auto()
    AGENT = auto()


_UNDER_MORE = tuple(Key)[tuple(Key).index(Key.PLACES) :]
# Five to a page, which is what a Discord modal holds.
_LATER_PAGES = {
    Page.TIMES: (Key.PRESET, Key.START, Key.END, Key.STATUS, Key.LATE),
    Page.DETAILS: (Key.NAME, Key.DESCRIPTION, Key.SAVED, Key.PLACES),
    Page.MORE: (Key.HEADS_UP, Key.REPLACES, Key.ABOVE, Key.GATE, Key.SETTINGS),
    Page.AGENT: (Key.AGENT, Key.BUDGET, Key.CONTEXT, Key.ROUTES, Key.HOLD),
}
_PAGE_NAMES = {
    Page.MAIN: "What, when, where",
    Page.TIMES: "Repeat and status",
    Page.DETAILS: "Name and places",
    Page.MORE: "More",
    Page.AGENT: "Agent",
}


@dataclass(frozen=True)
class OnPage:
    sheet_id: str
    page: Page

    @property
    def form_id(self) -> str:
        return f"sheet:{self.sheet_id}:{self.page}"

    def button(self, label: str, danger: bool = False) -> Button:
        return Button(label, OPENS_FORM + self.form_id, danger)


@dataclass(frozen=True)
class SaveSheet:
    sheet_id: str
    seal: str  # of what the card showed

    def button(self, label: str) -> Button:
        return Button(label, f"sheet:{self.sheet_id}:save:{self.seal}")


def read_sheet_action(action: str) -> OnPage | SaveSheet | None:
    """Also reads a form's id."""
    match action.removeprefix(OPENS_FORM).split(":"):
        case ["sheet", id, page] if page in tuple(Page):
            return OnPage(id, Page(page))
        case ["sheet", id, "save", seal]:
            return SaveSheet(id, seal)
    return None


@dataclass(frozen=True)
class Layout:
    """One sheet, as one person sees it on one platform."""

    sheet_id: str
    sheet: Sheet
    offer: Offer
    limits: FormLimits
    errors: Errors

    @property
    def in_pages(self) -> bool:
        return self.limits.fields is not None

    def form(self, page: Page) -> Form:
        pages, errors = self._pages(), self._errors()
        if not self.in_pages and (page is not Page.MAIN or errors.keys() - pages[Page.MAIN]):
            page = Page.ALL
        page = page if page in pages else Page.MAIN
        fields = tuple(field_of(key, self.sheet, self.offer, self.limits, errors.get(key, "")) for key in pages[page])
        more = Button("More", OnPage(self.sheet_id, Page.ALL).form_id)
        buttons = (more,) if page is Page.MAIN and not self.in_pages else ()
        return Form(
            OnPage(self.sheet_id, page).form_id, self._title, "Next" if self.in_pages else "Save", fields, buttons
        )

    def opener(self, page: Page) -> Card:
        """For where a form cannot open by itself."""
        button = OnPage(self.sheet_id, page).button("Open the form")
        return Card(self._title, lines=self._error_lines() or (("Nothing is saved yet.",),), buttons=(button,))

    def errors_card(self) -> Card:
        save = SaveSheet(self.sheet_id, seal_of(self.sheet)).button("Save")
        return Card("Not saved yet", lines=self._error_lines(), buttons=(save, *self._page_buttons()))

    def preview(self, checked: Checked, now: datetime) -> Card:
        schedule, paused = checked.schedule, self.sheet.values[Key.STATUS] == Status.PAUSED
        if schedule.next_slot is None and (rule := schedule.sound_rule):
            schedule = schedule.but(next_slot=rule.next_after(now))
        card = draft_card(Draft(Act.EDIT if self.sheet.schedule_id else Act.CREATE, schedule), "", now)
        remarks = ["It will be paused, and send nothing until it is resumed."] if paused else []
        remarks += [f"{checked.question} Is that what you want?" if checked.question else "Nothing is saved yet."]
        save = SaveSheet(self.sheet_id, checked.seal).button("Yes, save it" if checked.question else "Save")
        lines = (*card.lines, *((remark,) for remark in remarks))
        return replace(
            card, quote=wording.shorten(card.quote, _QUOTE), lines=lines, buttons=(save, *self._page_buttons())
        )

    @property
    def _title(self) -> str:
        return f"Edit {self.sheet.schedule_id}" if self.sheet.schedule_id else "New schedule"

    def _pages(self) -> dict[Page, list[Key]]:
        keys = self.offer.keys
        if self.limits.fields is None:
            return {Page.MAIN: [key for key in keys if key not in _UNDER_MORE], Page.ALL: list(keys)}
        # Where there is room for only one picker, it is the one that has something in it.
        opened = self.sheet.opened
        pickers = (Key.PEOPLE, Key.TO) if opened[Key.PEOPLE] and not opened[Key.TO] else (Key.TO, Key.PEOPLE)
        needed = [key for key in (Key.KIND, Key.TEXT, Key.WHEN, Key.ZONE, *pickers) if key in keys]
        pages = {page: [key for key in some if key in keys] for page, some in _LATER_PAGES.items()}
        pages[Page.DETAILS] += needed[self.limits.fields :]
        return {Page.MAIN: needed[: self.limits.fields]} | {page: some for page, some in pages.items() if some}

    def _page_buttons(self) -> list[Button]:
        if not self.in_pages:
            return [OnPage(self.sheet_id, Page.MAIN).button("Back to the form")]
        errors = self._errors()
        return [
            OnPage(self.sheet_id, page).button(_PAGE_NAMES[page], danger=any(key in errors for key in keys))
            for page, keys in self._pages().items()
        ]

    def _errors(self) -> Errors:
        """One about a field that this person is not offered must still be seen."""
        return {key if key in self.offer.keys else Key.TEXT: error for key, error in self.errors.items()}

    def _error_lines(self) -> tuple[Line, ...]:
        errors = self._errors()
        return tuple(
            (Strong(FIELDS[key].label), ": ", *prose(wording.shorten(errors[key], _ALL_ERRORS // len(errors))))
            for key in Key
            if key in errors
        )
