"""Reads a page, and sends its forms back as a browser with no JavaScript would."""

import re

from selectolax.lexbor import LexborHTMLParser


class Page:
    def __init__(self, browser, response):
        self.browser, self.status, self.address = browser, response.status_code, str(response.url)
        self.source, self._tree = response.text, LexborHTMLParser(response.text)

    @classmethod
    async def at(cls, browser, address):
        return cls(browser, await browser.get(address, follow_redirects=True))

    def all(self, selector):
        return self._tree.css(selector)

    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.all(selector)]

    @property
    def text(self):
        return self.texts("body")[0]

    @property
    def acts(self):
        return self.texts("button[name=act]")

    @property
    def errors(self):
        return {node.id.removesuffix("-error"): node.text() for node in self.all(".error[id]")}

    @property
    def values(self):
        return _values(self.all("main form[aria-label]")[0])

    async def follow(self, words):
        link = next(node for node in self.all("a") if words in node.text())
        return await self.at(self.browser, self.browser.base_url.join(self.address).join(link.attributes["href"]))

    async def press(self, label, **typed):
        form = button = next(node for node in self.all("button") if node.text() == label)
        while form.tag != "form":
            form = form.parent
        pressed = {button.attributes["name"]: button.attributes["value"]} if "name" in button.attributes else {}
        data = {name: re.sub(r"\r\n?|\n", "\r\n", value) for name, value in (_values(form) | typed | pressed).items()}
        action, headers = form.attributes["action"], {"Referer": self.address}
        return Page(self.browser, await self.browser.post(action, data=data, headers=headers, follow_redirects=True))


def _values(form):
    values = {}
    for node in form.css("input:not([type=radio]), input[checked], textarea, select"):
        if node.tag == "select":
            value = (node.css_first("option[selected]") or node.css_first("option")).attributes["value"]
        elif node.attributes.get("type") == "hidden":
            value = node.attributes["value"]
        else:
            value = node.text() if node.tag == "textarea" else (node.attributes["value"] or "").replace("\n", "")
        values[node.attributes["name"]] = value or ""
    return values
