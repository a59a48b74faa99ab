"""All that the editor's template needs."""

from dataclasses import dataclass

from whenbot.schedules.sheets import TIME, Checked, Faulty, Sheet
from whenbot.store.records import Schedule
from whenbot.timing import zone_name
from whenbot.web.checking import editor_of
from whenbot.web.pages.fields import Layout, layout_of
from whenbot.web.pages.preview import Preview, preview_of
from whenbot.web.pages.sheets import Opening
from whenbot.web.site import Visit


@dataclass(frozen=True)
class Form:
    layout: Layout
    hidden: dict[str, str]
    preview: Preview | None
    question: str  # that must be agreed to, by handing back the seal
    seal: str
    time_keys: tuple[str, ...] = tuple(sorted(TIME))


async def form_for(visit: Visit, state: Sheet | Checked | Faulty, schedule: Schedule | None) -> Form:
    actor, editor, sheet = visit.actor, editor_of(visit.site), state if isinstance(state, Sheet) else state.sheet
    opening, viewpoint = Opening.of(actor, sheet, schedule), editor.viewpoint(actor, visit.now)
    errors = state.errors if isinstance(state, Faulty) else {}
    hidden = {
        "opening": opening.packed,
        "own_zone": zone_name(viewpoint.zone) if viewpoint.zone else "",
        "clock24": "true" if viewpoint.clock24 else "",
        "date_order": viewpoint.date_order,
        "holidays": viewpoint.holidays,
    }
    offer = await editor.offer(actor, sheet)
    return Form(
        layout_of(actor, sheet, opening, offer, errors, schedule),
        {name: value for name, value in hidden.items() if value},
        None if errors.keys() & TIME else await preview_of(sheet, opening, viewpoint),
        *((state.question, state.seal) if isinstance(state, Checked) else ("", "")),
    )
