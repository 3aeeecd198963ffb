"""Read a report as a browser would."""

from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.tables, self.headings, self._words = set(), [], [], [], []
        self._open = None
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("src", "srcset", "href")]
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th", "h2"):
            self._open = self.headings if tag == "h2" else self.tables[-1][-1]
            self._open.append("")

    def handle_endtag(self, tag):
        if tag in ("td", "th", "h2"):
            self._open = None

    def handle_data(self, data):
        self._words.append(data)
        if self._open is not None:
            self._open[-1] += data

    @property
    def figure_text(self):
        images = (ElementTree.fromstring(b64decode(link.split(",")[1])) for link in self.links)
        return " ".join(text for image in images for text in image.itertext())

    def is_self_contained(self):
        fetching = self.tags & {"script", "link", "iframe", "object"} or "url(" in self.text
        return not fetching and all(link.startswith("data:image/") for link in self.links)
