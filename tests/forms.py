"""Fills in the schedule form as a person would, whether it is one form or several pages."""

from tests.stages.stage import SeenForm

_PAGES = ("What, when, where", "Repeat and status", "Name and places", "More", "Agent")


async def fill(stage, person, form, values):
    """Up to the point where the bot has checked them: on Discord, Save has yet to be pressed."""
    if stage.platform != "discord":
        if values.keys() - form.values.keys():
            form = await stage.submit(person, form, button="More")
        return await stage.submit(person, form, values)
    left, pages = dict(values), iter(_PAGES)
    while True:
        card = await stage.submit(person, form, {label: left.pop(label) for label in form.values if label in left})
        if not left:
            return card
        form = await stage.click(person, card, next(page for page in pages if page in card.buttons))


async def save(stage, person, form, values):
    answer = await fill(stage, person, form, values)
    ready = stage.platform == "discord" and "Nothing is saved yet" in answer.text and "Save" in answer.buttons
    return await stage.click(person, answer, "Save") if ready else answer


async def reopened(stage, person, answer, page=_PAGES[0]):
    """The form that an answer with errors is, or leads back to."""
    return answer if isinstance(answer, SeenForm) else await stage.click(person, answer, page)
