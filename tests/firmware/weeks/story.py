"""Weeks in the life of one plant, drawn from a seed."""

import random
from collections.abc import Sequence

from flocdose.jobs import backups
from flocdose.logbook import logs
from flocdose.logbook.days import daily
from tests.firmware.waterworks import FLOW
from tests.firmware.weeks.episodes import EPISODES, Scene
from tests.firmware.weeks.plants import BASIN_M3, DAY, HOUR, PLANTS
from tests.firmware.weeks.rules import Judge
from tests.firmware.weeks.staff import Plc, Staff
from tests.firmware.weeks.works import Works

EPISODES_A_STORY = 8
_ALWAYS = "busy_days"


class Story:
    """A plant on its first day, with its first jar test entered and its tank filled."""

    def __init__(self, plant: str, seed: int):
        self._seed = seed
        self.works = works = Works(PLANTS[plant], seed)
        self.judge = Judge(works)
        self.staff = Staff(works, self.judge, seed)
        self.plc = Plc(works) if works.settings["modbus"]["enabled"] else None
        self.suited = [name for name, (_, where) in EPISODES.items() if where(works)]
        self._played = []
        self._put_right()

    def drawn(self):
        chance = random.Random(self._seed)
        names = chance.sample(
            [name for name in self.suited if name != _ALWAYS], EPISODES_A_STORY - 1
        )
        names.insert(chance.randrange(EPISODES_A_STORY), _ALWAYS)
        return names

    def live(self, seconds):
        """With nothing wrong, but for a power cut in a fortnight or so."""
        works, chance = self.works, random.Random(f"{self._seed} {self.works.now_s}")
        scene, until_s = self._scene(chance), works.now_s + seconds
        while (uncut_s := chance.expovariate(1 / (14 * DAY))) < until_s - works.now_s:
            works.wait(uncut_s)
            scene.power_cut()
        works.wait(until_s - works.now_s)

    def play(self, names: Sequence[str]):
        """Each episode draws from a generator of its own, so it can be played without the rest."""
        for name in names:
            chance = random.Random(f"{self._seed} {name}")
            scene = self._scene(chance)
            self.live(scene.hours(2, 30))
            self.works.run(HOUR // 4)
            self.judge.episode, self.judge.well = name, False
            self._cut_power_in(scene, name)
            EPISODES[name][0](scene)
            self._played.append(name)
            self._put_right()
        self._audit()

    def _scene(self, chance):
        return Scene(self.works, self.judge, self.staff, self.plc, chance)

    def _cut_power_in(self, scene, name):
        def cut():
            if self.judge.episode == name and not self.works.flash_failed:
                scene.power_cut()

        if scene.chance.random() < 0.4:
            self.works.after(scene.hours(0.2, 12), cut)

    def _put_right(self):
        """Everything is mended and entered afresh, and the basin is given time to clear."""
        works, staff, judge = self.works, self.staff, self.judge
        works.mend()
        judge.episode = f"the recovery from {judge.episode}"
        judge.entries.clear()
        staff.away = False
        if works.measures("flow"):
            works.m3_h = FLOW
        elif works.m3_h != FLOW or "old_backup_restored" in self._played[-1:]:
            staff.enter_flow(FLOW)
        staff.set_mode("auto")
        staff.refill()
        staff.rounds()
        for running_s in (HOUR // 4, 5 * HOUR * BASIN_M3 // FLOW):
            works.run(running_s)
            staff.acknowledge()
            staff.jar_test()
        works.run(HOUR)
        judge.episode = judge.episode.replace("the recovery from", "the calm after")
        judge.well = True

    def _audit(self):
        """The board's logs hold every change of mode, and all the water that a meter saw."""
        judge = self.judge
        judge.episode = "the audit"
        backup = backups.take(self.staff.connect())
        rows = logs.timed_rows(backup, "events")
        logged = sum(row.get("setting") == "mode" and row["origin"] == "usb" for row in rows)
        detail = f"{logged} of {self.staff.mode_changes}"
        judge.require(logged >= self.staff.mode_changes, 4, "a change left the logs", detail)
        if not {"flow_meter_saturates", "flow_meter_sticks_at_zero"} & set(self._played):
            counted_m3 = sum(day["water_l"] for day in daily(backup)) / 1000
            detail = f"{counted_m3:.0f} m3 of {judge.water_m3:.0f}"
            judge.require(counted_m3 > 0.98 * judge.water_m3, 2, "water went uncounted", detail)
