"""Simulated plants wired to the emulated chip, for its tests and its benchmark."""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from flocboard.contract.settings import Settings
from flocboard.contract.status import Status
from flocboard.drivers.devices import sources
from flocboard.requests.jars import SAME_SAMPLE_S
from flocdose.bench import i2c
from flocdose.bench.bench_site import STEADY_WATER, bench_site
from flocdose.bench.modbus_bus import SimulatedBus
from flocdose.bench.panel import held_ms
from flocdose.bench.rig import Rig, instrument
from flocdose.compiler import compile_models
from flocdose.installer import copying
from flocdose.installer.build import compile_firmware
from flocdose.link.client import Client, crc_of, id_of
from flocdose.link.updating import encode_settings, update
from flocdose.model.sugeno import Model
from flocdose.site import boards, editing, files
from tools import chip_host, sample_models
from tools.ads1115 import Ads1115
from tools.chip import ARCHITECTURE, Chip, ChipError, with_files
from tools.i2c_bus import Bus

PUMP, HEALTHY, HEARTBEAT = 16, 15, 14
WATER = STEADY_WATER | {"uv254": 0.1}
_PROBES = ["turbidity", "ph", "conductivity"]
_BOOT = b"\nfrom flocboard.chip.boot "
_READ_BYTES = 8  # in a Modbus request
_BUTTONS = ("up", "down", "enter", "back")
_TRIM_AND_CLOCK: dict = {"trim": {"target_ntu": 2, "basin_m3": 50}, "clock": {}}
_QUICK = {"settle_s": 0, "coagulant.ramp_s": 10, "alarm_delay_s": 5}


def three_probes() -> Settings:
    """Three probes on the chip's own ADC, a fixed flow and a run permissive."""
    changes: dict[str, Any] = {"flow.kind": "fixed", "sda_pin": "default", "scl_pin": "default"}
    changes |= {
        f"flow.{key}": "default" for key in ("channel", "shunt_ohm", "at_20ma", "cutoff_percent")
    }
    changes |= {f"{name}.spike_s": 2 for name in _PROBES}
    changes |= {f"{name}.channel": f"gpio{26 + n}" for n, name in enumerate(_PROBES)}
    return editing.changed(bench_site(_PROBES), changes | _QUICK, "the three-probe site")


def everything() -> Settings:
    """Three pumps, an ADS1115, the chip's ADC, lab values, limits and Modbus."""
    site: Any = bench_site([*_PROBES, "dosed_ph", "settled_turbidity", "temperature"], modbus=True)
    small = {key: site["pumps"]["coagulant"][key] for key in ("drive", "pwm_hz", "curve")}
    small |= {"min_mg_l": 0, "max_mg_l": 20, "specific_gravity": 1.2, "strength_percent": 25}
    site["pumps"]["flocculant"] = small | {"follow": "ratio", "ratio": 0.05, "pump_pin": 18}
    site["pumps"]["ph_correction"] = small | {"follow": "fixed", "dose_mg_l": 5, "pump_pin": 20}
    site["inputs"] |= {"uv254": {"kind": "lab"}, "colour": {"kind": "lab"}}
    changes = {"ph_correction.chemical": "caustic", "modbus.direction_pin": 6}
    changes |= {"settled_turbidity.channel": "gpio27", "temperature.channel": "gpio28"}
    return editing.changed(site, changes | _QUICK, "the full site")


def trimmed() -> Settings:
    """Three probes and settled turbidity on an ADS1115, with the trim and the battery clock."""
    site = {**bench_site([*_PROBES, "settled_turbidity"]), **_TRIM_AND_CLOCK}
    return editing.changed(files.checked(site, "the trimmed site"), _QUICK, "the trimmed site")


def complete() -> Settings:
    """Everything, with the trim, pH control, a Modbus probe, clock, panel, standby and tank."""
    site: Any = {**everything(), **_TRIM_AND_CLOCK}
    pin = boards.load("pico").suggested
    site["panel"] = {f"{button}_pin": pin[button] for button in _BUTTONS}
    site["contacts"]["call_pin"], site["probe_bus"] = 7, {"tx_pin": 28, "rx_pin": 17}
    for name in ("conductivity", "temperature"):
        site["inputs"][name] = {"kind": "modbus", "address": 1, "device": "yosemitech-y520"}
    del site["pumps"]["ph_correction"]["dose_mg_l"]
    site["pumps"]["ph_correction"] |= {"follow": "ph", "target_ph": 7.2, "pipe_m3": 0.5}
    coagulant = site["pumps"]["coagulant"]
    coagulant["tank"] = {"capacity_l": 1000}
    coagulant["standby"] = {"pump_pin": pin["standby"], "pump_fault_pin": pin["standby_fault"]}
    coagulant["standby"]["curve"] = coagulant["curve"]
    return files.checked(site, "the complete site")


def dose_model(model: Model) -> Model:
    return replace(model, output=replace(model.output, name="dose", floor=0.0))


@cache
def small_table(seed: int = 0) -> bytes:
    return compile_models([dose_model(sample_models.grid(3, seed=seed))]).data


def stored(
    settings: Settings, table: bytes, mode: str = "auto", jar_tests: int = 0
) -> dict[str, bytes]:
    """The files of a board that was configured, flashed and put in that mode."""
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder))
        with rig.connect() as client:
            update(client, settings, table)
            client.request("mode", mode=mode)
            for name, spec in settings["inputs"].items():
                if spec["kind"] == "lab":
                    client.request("value", name=name, value=WATER[name])
            for number in range(jar_tests):
                rig.set({"turbidity": 20 + 7 * (number % 9)})
                rig.run(SAME_SAMPLE_S + 60)
                client.request("jar", dose_mg_l=27 + number % 9, sure=True)
        return {f"/state/{path.name}": path.read_bytes() for path in Path(folder).iterdir()}


def staged_files(settings: Settings, table: bytes) -> dict[str, bytes]:
    """A table and changed settings, as they lie in flash before they are applied."""
    changed = editing.changed(settings, {"coagulant.max_mg_l": 70}, "the staged site")
    return {"/state/new-table": table, "/state/new-settings": encode_settings(changed)}


def change_everything(chip: "WiredChip", staged: dict[str, bytes]) -> Status:
    """Take a model, a jar test and settings. Returns the status after them."""
    client = chip.connect()
    client.request("apply", table=id_of(staged["/state/new-table"]), sure=True)
    client.request("jar", dose_mg_l=20, sure=True)
    client.request("apply", settings=crc_of(staged["/state/new-settings"]), sure=True)
    return client.status()


@cache
def installed() -> dict[str, bytes]:
    """The files that `flocdose install` leaves on a board."""
    return copying.layout(compile_firmware(ARCHITECTURE))[1]


def build_blocks() -> int:
    """Of flash. A folder takes two, and a file's blocks hold pointers as well as its bytes."""
    return 2 + sum(len(data) // 4080 + 1 for data in installed().values())


def firmware_files(flash: bytes, prelude: str = "") -> dict[str, bytes]:
    """The files that this flash needs to run the firmware. One with the image needs none."""
    if b"flocboard/chip/boot.py" in flash:
        return {"/boot.py": prelude.encode()}
    main = installed()[copying.MAIN].replace(_BOOT, f"\n{prelude}".encode() + _BOOT)
    return installed() | {copying.MAIN: main}


def commissioned(
    flash: bytes,
    settings: Settings,
    table: bytes,
    prelude: str = "",
    extra: dict | None = None,
    jar_tests: int = 0,
) -> "WiredChip":
    """A chip that has booted into Auto. The prelude runs before the firmware is imported."""
    held = (
        firmware_files(flash, prelude)
        | stored(settings, table, jar_tests=jar_tests)
        | (extra or {})
    )
    chip = WiredChip(with_files(flash, held), settings)
    chip.run_until(lambda: chip.resets or (chip.duty(PUMP) and chip.level(HEALTHY)), 15)
    if chip.resets:
        raise ChipError(chip.usb.transcript.decode())
    return chip


class WiredChip(Chip):
    def __init__(self, flash: bytes, settings: Settings) -> None:
        super().__init__(flash)
        self.settings, self.water = settings, dict(WATER)
        panel: Any = settings.get("panel")
        self._button_pins = {button: panel[f"{button}_pin"] for button in _BUTTONS if panel}
        self.bus, self.ads = Bus(self.mcu, 0, 1), Ads1115(lambda: self.time_s)
        self.bus.devices |= {0x48: self.ads, **i2c.devices(settings, lambda: self.time_s)}
        self._second_ads = self.bus.devices[0x49] = Ads1115(lambda: self.time_s)
        if "probe_bus" in settings:
            devices = SimulatedBus()
            devices.fit(settings, self.water)
            uart = settings["derived"]["rs485"]["probe_bus"]["uart"]
            self.answer_on(uart, _READ_BYTES, devices.reply_to)
        self.pour()

    def press(self, *buttons: str) -> None:
        """As on the bench's panel."""
        for button in buttons:
            names = ("up", "down") if button == "yes" else (button,)
            for closed, seconds in ((True, held_ms(button) / 1000 + 0.05), (False, 0.15)):
                for name in names:
                    self.set_pin(self._button_pins[name], not closed)
                self.run(seconds)

    def lines(self) -> list[str]:
        return self.bus.devices[self.settings["panel"]["address"]].lines()  # type: ignore[attr-defined]

    def pour(self, **changes: Any) -> None:
        """Give each probe and contact the signal of this water."""
        self.water |= changes
        for pin in self._button_pins.values():
            self.set_pin(pin, True)
        for name, (key, channel) in sources(self.settings).items():
            signal = instrument(self.settings, name)(self.water) or 0.0
            if key[0] == "adc":
                self.set_volts(key[1], signal)
            elif key[0] == "ads1115":
                (self.ads if key[3] == 0x48 else self._second_ads).volts[channel] = signal
            else:
                self.set_pin(key[1], not signal)

    def power_cycle(self) -> None:
        super().power_cycle()
        self.pour()

    def connect(self) -> Client:
        return chip_host.connect(self)

    command = chip_host.command

    def succeeds(self, *args: object) -> str:
        """What the command printed."""
        done = self.command(*args)
        assert done.returncode == 0, done.stdout
        return done.stdout
