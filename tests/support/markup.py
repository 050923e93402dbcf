"""A page's regions as a browser would understand them, without one."""

import json
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote_plus

VOID = {"input", "br", "img", "meta", "link", "hr"}


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    texts: list[str]

    @property
    def text(self):
        return " ".join("".join(self.texts).split())


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self._open, self.texts = [], [], []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.elements.append(Element(tag, {name: value or "" for name, value in attributes}, []))
        if tag not in VOID:
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        if depths := [depth for depth, each in enumerate(self._open) if each.tag == tag]:
            del self._open[depths[-1] :]

    def handle_data(self, data):
        self.texts.append(data)
        for element in self._open:
            element.texts.append(data)

    @property
    def text(self):
        return "".join(self.texts)

    @property
    def buttons(self):
        """What each says, and the tap that it sends."""
        return [
            (f"{attributes.get('title', '')} {''.join(texts)}", json.loads(attributes["data-tap"]))
            for tag, attributes, texts in self.elements
            if tag == "button" and "data-tap" in attributes
        ]

    def of_class(self, name):
        return [each for each in self.elements if name in each.attributes.get("class", "").split()]

    def values(self, attribute):
        return [each.attributes[attribute] for each in self.elements if attribute in each.attributes]

    @property
    def lines(self):
        """What is to be read aloud."""
        return [line for script in self.values("data-say") for line in json.loads(script)]

    @property
    def everything(self):
        """All that can be read from it, with every kind of escaping undone."""
        values = [value for each in self.elements for value in each.attributes.values()]
        spoken = [f"{line['text']} {unquote_plus(line['url'])}" for line in self.lines]
        return "\n".join([self.text, *values, *spoken])
