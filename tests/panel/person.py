"""Someone who works the panel by reading it, as an operator does."""

import re

from flocdose.bench.panel import Panel
from flocdose.language import translate
from tests.firmware.plant import Plant

PANEL = {"panel": {"up_pin": 2, "down_pin": 3, "enter_pin": 8, "back_pin": 21}}
EVERY_JOB = PANEL | {
    "site.name": "Riverside",
    "inputs.temperature": {"kind": "lab"},
    "pumps.coagulant.tank": {"capacity_l": 1000},
}


def buttons(caption):
    """Such as "Enter Down*2". A caption in brackets is no button."""
    found = re.findall(r"(\w+)(?:\*(\d))?", re.sub(r"\(.*\)", "", caption))
    return [name.lower() for name, times in found for _ in range(int(times or 1))]


class Person:
    """`panel` has `press` and `lines`."""

    def __init__(self, panel, language="en"):
        self.press, self.lines, self.language = panel.press, panel.lines, language

    def word(self, english):
        return translate(english, self.language)

    def sees(self, text):
        return text in " ".join(" ".join(self.lines()).split())

    def pick(self, english):
        for _ in range(10):
            if self.sees(">" + self.word(english)):
                return self.press("enter")
            self.press("down")
        raise AssertionError(f"no {english} in {self.lines()}")

    def start(self, job):
        self.press("enter")
        self.pick(job)

    def type(self, text):
        """Every digit that is shown, and the sign if there is one."""
        assert len(self.lines()[1].split()[0]) == len(text), self.lines()
        for letter in text.replace(".", ""):
            shown = self.lines()[1][self.lines()[2].index("^")]
            turns = (int(letter) - int(shown)) % 10 if letter.isdigit() else letter != shown
            self.press(*(["up"] * turns if turns <= 5 else ["down"] * (10 - turns)), "enter")

    def agree(self):
        assert self.sees(self.word("Yes: hold Up+Down")), self.lines()
        self.press("yes")


def at_panel(changes=None, **options):
    plant = Plant(EVERY_JOB | (changes or {}), **options)
    plant.ask("value", name="temperature", value=18)
    plant.ask("refill")
    plant.after(15).loop(2000)
    return plant, Person(Panel(plant), plant.station.settings["site"]["language"])
