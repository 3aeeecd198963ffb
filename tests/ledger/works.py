"""The firmware's test plant on a Bench, with a true clock to set the board's by."""

import csv
import io
import threading
from contextlib import contextmanager
from datetime import datetime
from zoneinfo import ZoneInfo

from flocdose import Bench
from flocdose.bench.server import Server
from flocdose.jobs import backups
from flocdose.ledger.month import month_of
from flocdose.model import files as models
from flocdose.report.month import month_csv
from flocdose.site.files import to_toml
from tests.firmware import plant

ZONE = "America/New_York"  # in 2044 its clocks change on 13 March and 6 November


class Works(Bench):
    """It starts late enough that a computer, which never turns a clock back, leaves it alone."""

    def __init__(self, folder, start, changes=None, model=None, **water):
        settings = plant.site({"site.timezone": ZONE} | (changes or {}))
        (folder / "site.toml").write_text(to_toml(settings), encoding="utf-8")
        models.save(model or plant.model(), folder / "model.json")
        water = {"turbidity": 40, "ph": 7, "flow": 50} | water
        super().__init__(folder / "site.toml", folder / "model.json", **water)
        self.start_s = int(datetime.fromisoformat(start).replace(tzinfo=ZoneInfo(ZONE)).timestamp())
        self.set_clock()

    def set_clock(self):
        self.request("time", time=self.start_s + self.seconds)

    def backup(self):
        with self.rig.connect() as client:
            return backups.take(client)

    def days(self, month=None):
        return rows_of(month_csv(month_of(self.backup(), month)))

    @contextmanager
    def port(self):
        server = Server(self.rig)
        (thread := threading.Thread(target=server.serve)).start()
        try:
            yield server.url
        finally:
            server.stop()
            thread.join()


def rows_of(text):
    return {row["date"]: row for row in csv.DictReader(io.StringIO(text))}


def column(days, name):
    return [float(day[name]) if day[name] else None for day in days.values()]
