"""Which pins the self-test asks a person to join."""

from dataclasses import dataclass

from flocboard.drivers import devices
from flocdose.site import hardware
from flocdose.site.boards import BoardType

_BARE_OUTPUTS = ("pump", "call", "healthy", "heartbeat")


@dataclass(frozen=True)
class Jumper:
    name: str
    drive: int
    sense: int | None  # None if the site leaves no input for it
    shared: bool = False  # the site has a contact on that input

    def __str__(self) -> str:
        to = "any input that the site can spare" if self.sense is None else f"GPIO {self.sense}"
        return f"GPIO {self.drive} to {to}" + ", in place of its own wire" * self.shared


@dataclass(frozen=True)
class Plan:
    outputs: list[Jumper]
    senses: list[int]  # every pin that is watched, so a jumper may go to any of them
    adc: Jumper | None  # only for a board with no settings: a site's own probes test its ADC

    def __str__(self) -> str:
        return "\n".join(f"  {each} ({each.name})" for each in [*self.outputs, self.adc] if each)


def plan(board: BoardType, settings: dict | None) -> Plan:
    """The site's outputs or else the suggested ones, each to the nearest input that is free."""
    pin, adc = board.suggested, None
    if settings:
        outputs = {name: key[1] for name, key in devices.outputs(settings).items()}
        taken = hardware.pins_used(settings, board)
        contacts = [key[1] for key, _ in devices.sources(settings).values() if key[0] == "contact"]
    else:
        outputs, contacts = {name: pin[name] for name in _BARE_OUTPUTS}, []
        taken = {*outputs.values(), pin["sda"], pin["scl"], pin["adc"]}
        drive = _nearest(pin["adc"], [each for each in board.pins["output"] if each not in taken])
        adc = Jumper("ADC", drive, pin["adc"])
        taken.add(drive)
    free = [each for each in board.pins["input"] if each not in taken]
    senses, jumpers = free + contacts, []
    for name, drive in outputs.items():
        left = free or contacts
        sense = _nearest(drive, left) if left else None
        jumpers.append(Jumper(name, drive, sense, shared=sense in contacts))
        if sense is not None:
            left.remove(sense)
    return Plan(jumpers, senses, adc)


def _nearest(pin: int, others: list[int]) -> int:
    return min(others, key=lambda other: abs(other - pin))
