"""Each alarm in an operator's words, for the commands, the console, the panel and the manual.

The words name no command or button, since they are shown in all of those places.
"""

from typing import NamedTuple

from flocdose.message import Message, worded

TITLE_LETTERS = 20  # a line of the panel

# By kind: a title, what has happened, and what to do. {0} stands for the input or the pump.
ADVICE = {
    "not_configured": (
        "No settings",
        "The board has no usable settings, so the pumps are off.",
        "Stop the plant or dose by other means. Have the site's settings sent to the board again.",
    ),
    "undosed": (
        "Water not dosed",
        "Water has passed with little or no coagulant: the mode is Off, another alarm stopped the "
        "pump, or the pump is too big for so little flow.",
        "Set the mode to Auto or mend the cause, and check the filtered water. If the plant has "
        "stopped, acknowledge.",
    ),
    "underdosed": (
        "Dose far too low",
        "The water has been getting less than three quarters of the coagulant that it needs.",
        "Look at the other alarms for the cause. Reduce the plant's flow or raise the dose, run a "
        "jar test, and acknowledge.",
    ),
    "no_flow": (
        "No flow",
        "No water is moving, so the pumps are off.",
        "Nothing, if the plant is stopped.",
    ),
    "flow.fault": (
        "Flow unknown",
        "The flow is unknown, so dosing is paced to the nominal flow for a limited time.",
        "Check the meter and its wiring, or enter the flow again.",
    ),
    "flow.lost": (
        "Flow reading lost",
        "The flow is unknown and cannot be assumed, so the pumps are off.",
        "Stop the plant or dose by other means, and mend the meter. Then acknowledge.",
    ),
    "flow.silent": (
        "Meter shows no flow",
        "The plant's run contact is closed but the meter shows no flow, so the pumps are off.",
        "If water is moving, it is undosed: stop the plant and mend the meter. If water is only "
        "slow to arrive, have start_s lengthened. Then acknowledge.",
    ),
    "flow.disagree": (
        "Flow while stopped",
        "The meter shows water passing while the plant's run contact is open, so the pumps are "
        "off.",
        "If water is moving, it is undosed: stop it, or mend the contact. If it is not, check the "
        "meter's zero. Then acknowledge.",
    ),
    "flow.chatter": (
        "Flow keeps cutting",
        "The flow signal or the plant's run contact keeps going on and off, and the pumps stop "
        "each time.",
        "Look for a loose wire, a worn contact or air in the meter. Then acknowledge.",
    ),
    "fault": (
        "Probe failed",
        "The {0} probe is disconnected, shorted or reading what real water cannot. Without "
        "turbidity the dose is held, and later moves to the fallback; without another probe it "
        "keeps following turbidity.",
        "Acknowledge to keep the plant running, check the dose by jar test, and mend the probe.",
    ),
    "erratic": (
        "Probe erratic",
        "The {0} reading jumps about as real water cannot, so it is not trusted.",
        "Acknowledge, and check the dose by jar test. Clean the probe, and look for bubbles or a "
        "loose wire.",
    ),
    "expired": (
        "Lab value too old",
        "The lab value of {0} is missing or too old for the dose to rely on.",
        "Measure a fresh sample, and enter the value.",
    ),
    "offline": (
        "No reading",
        "There is no reading of {0}, which no pump's model needs.",
        "Mend the probe, or enter the lab value.",
    ),
    "frozen": (
        "Reading stuck",
        "The {0} reading has not moved for many hours. Dosing carries on.",
        "Check that sample water reaches the probe and that its transmitter is not on hold.",
    ),
    "calibrating": (
        "Probe in calibration",
        "The {0} probe is out of service, and the dose is held.",
        "Put it back in the water. The hold ends by itself.",
    ),
    "storm": (
        "Storm water",
        "Turbidity is above anything that the model has learned, or that the probe can read. The "
        "dose follows the site's storm curve, or carries on the model's rise.",
        "Run a jar test and enter it. Watch the settled water, and acknowledge.",
    ),
    "range": (
        "Unusual reading",
        "The {0} reading is outside what the model has learned, so the model uses the nearest "
        "value that it knows.",
        "Check the probe, and confirm the dose by jar test.",
    ),
    "limit": (
        "Limit passed",
        "The value of {0} has passed the site's limit for it.",
        "Confirm it with a sample.",
    ),
    "settled_turbidity.limit": (
        "Settled water turbid",
        "Settled water has stayed turbid, so coagulation may be failing. Dosing carries on.",
        "Check that chemical reaches the water, and run a jar test.",
    ),
    "no_model": (
        "No model",
        "There is no usable model for a pump, which feeds its fallback dose.",
        "Check the dose by jar test, and have the model flashed to the board.",
    ),
    "previous_model": (
        "Older model in use",
        "The stored model is damaged, so the one before it is running.",
        "Have the model flashed again, or roll back to keep this one.",
    ),
    "age_unknown": (
        "Test of unknown age",
        "The power was off for an unknown time, so a jar test or a lab value in use may be older "
        "than it seems.",
        "Connect a computer, which gives the board the time, or enter a fresh test or value.",
    ),
    "underfeed": (
        "Pump at its maximum",
        "The {0} pump is at its maximum and cannot give the dose.",
        "Reduce the plant's flow, or use a stronger product or a bigger pump. Then acknowledge.",
    ),
    "daily_volume": (
        "Daily limit passed",
        "The {0} pump has fed more than its daily limit. It stops only where the healthy contact "
        "stops the plant.",
        "Check the flow meter, the dose and the tank. Acknowledging starts a new day's count.",
    ),
    "tank_empty": (
        "Tank empty",
        "The {0} tank is empty, and its pump is off.",
        "Refill it, then acknowledge.",
    ),
    "low_stock": (
        "Chemical running low",
        "At the present rate of use, the {0} tank will soon be empty.",
        "Check its level and order more. When it has been filled, record the refill.",
    ),
    "pump_fault": (
        "Pump fault",
        "The {0} pump reports a fault, and is off.",
        "Mend the pump, then acknowledge.",
    ),
    "standby": (
        "Standby took over",
        "The {0} pump has failed, and its standby is dosing in its place.",
        "Mend the pump or its line, then acknowledge. Until then there is no spare.",
    ),
    "standby_fault": (
        "Standby pump fault",
        "The standby {0} pump has failed, so it could not take over.",
        "Mend the standby pump or its line, then acknowledge.",
    ),
    "chemical_flow": (
        "No chemical flow",
        "The {0} pump runs, but its flow switch sees no chemical.",
        "Look for a blocked or broken line, an air lock or a closed valve. Then acknowledge.",
    ),
    "stopped": (
        "pH pump stopped",
        "The pH-correction pump is off: a probe that it needs is lost, or dosed-water pH has "
        "passed its limit.",
        "Check the dosed-water pH by hand, and the probes.",
    ),
    "shadow": (
        "Shadow: not dosing",
        "Doses are worked out and logged, and the pumps are not driven.",
        "Make sure that other equipment is dosing.",
    ),
    "hand": (
        "Dosing by hand",
        "The coagulant dose is set by hand, until the time runs out.",
        "Nothing. Choosing Auto ends it sooner.",
    ),
    "drawdown": (
        "Pump test running",
        "The {0} pump is running a drawdown test.",
        "Nothing. Choosing Off ends it sooner.",
    ),
    "replay": (
        "Rehearsal running",
        "A trace is being replayed on the board, with the pumps held off.",
        "Nothing. It ends when the computer stops sending it.",
    ),
    "storage": (
        "Memory failing",
        "The board's flash memory could not be written. Dosing carries on, but a restart would "
        "lose the latest mode, totals and log.",
        "Take a backup, and have the board replaced.",
    ),
    "trim.limit": (
        "Trim at its limit",
        "The trim has raised the dose as far as it may, and settled water is still above its "
        "target.",
        "Run a jar test and enter it. Check that chemical reaches the water, and the settled-water "
        "meter against a sample. Then acknowledge.",
    ),
    "trim.overdose": (
        "Possible overdose",
        "A smaller dose gave clearer settled water, so the trim has lowered its highest dose.",
        "Run a jar test and enter it: the last one may have been too high. Check the dosed water's "
        "pH and alkalinity. Then acknowledge.",
    ),
    "trim.frozen": (
        "Trim meter stuck",
        "The settled-water reading has stopped moving, so the trim ignores it and feeds a little "
        "extra.",
        "Check the settled-water meter and its sample line.",
    ),
    "trim.doubt": (
        "Trim doubts meter",
        "For many hours the settled water has read far clearer than expected, so the trim feeds a "
        "little extra in case the meter is wrong.",
        "Check the meter against a sample, and clean it. If it is right, have target_ntu lowered.",
    ),
    "clock.missing": (
        "Clock not answering",
        "The battery clock does not answer, so a power cut would lose the time. Dosing carries on.",
        "Check the clock module and its four wires.",
    ),
    "clock.battery": (
        "Clock battery flat",
        "The battery clock had stopped, as its battery is flat or was out. Dosing carries on.",
        "Fit a new cell, connect a computer to set the time, then acknowledge.",
    ),
    "clock.wrong": (
        "Clock disagrees",
        "The battery clock and the board disagree about the time. Dosing carries on.",
        "Check a computer's time, and set the board's clock from it.",
    ),
    "panel.display": (
        "Display dead",
        "The panel's display does not answer, and its buttons are ignored until it does. Dosing "
        "carries on.",
        "Check its wires and its supply. Use a computer meanwhile.",
    ),
    "panel.button": (
        "Button stuck",
        "A button of the panel is stuck or keeps closing by itself, and is ignored. Dosing carries "
        "on.",
        "Free it, dry it or replace it.",
    ),
}
# Where the board says which case of a kind it has, that case's own words.
CASES: dict[tuple[str, str | None], tuple[str, str, str]] = {}
UNKNOWN = (
    "Unknown alarm",
    "The board has raised an alarm that this version of flocdose does not know.",
    "Check the plant, and have flocdose upgraded on this computer.",
)

NAMES = {
    "ph": "pH",
    "turbidity": "turbidity",
    "conductivity": "conductivity",
    "temperature": "temperature",
    "flow": "flow",
    "colour": "colour",
    "alkalinity": "alkalinity",
    "do": "dissolved oxygen",
    "uv254": "UV254",
    "settled_turbidity": "settled turbidity",
    "dosed_ph": "dosed-water pH",
    "coagulant": "coagulant",
    "flocculant": "flocculant",
    "ph_correction": "pH correction",
}


class Words(NamedTuple):
    title: str  # at most TITLE_LETTERS, without the subject
    subject: str  # the input or the pump that it is about, where the title does not say
    meaning: str
    action: str


class Advice(NamedTuple):
    title: Message
    subject: Message
    meaning: Message
    action: Message

    @property
    def line(self) -> Message:
        """The title, with the input or the pump that it is about."""
        return Message("{0} ({1})", self.title, self.subject) if self.subject else self.title


def advice_on(alarm: str, case: str | None = None) -> Advice:
    """For an alarm's name, such as `undosed` or `ph.fault`, and one of its kind's CASES."""
    name, _, kind = alarm.rpartition(".")
    kind = alarm if alarm in ADVICE else kind
    texts = CASES.get((kind, case)) or ADVICE.get(kind, UNKNOWN)
    subject = named(name) if "{0}" in "".join(texts) else Message("")
    title, meaning, action = (Message(text, subject) for text in texts)
    return Advice(title, subject, meaning, action)


def words(alarm: str, language: str = "en") -> Words:
    return Words(*(worded(text, language) for text in advice_on(alarm)))


def title_of(alarm: str, language: str = "en") -> str:
    return worded(advice_on(alarm).line, language)


def name_of(name: str, language: str = "en") -> str:
    return worded(named(name), language)


def named(name: str) -> Message:
    """An input or a pump, as it is called in a sentence. A site's own name stays as it is."""
    if name.endswith(".standby"):
        return Message("standby {0}", named(name.removesuffix(".standby")))
    return Message(NAMES[name]) if name in NAMES else Message("{0}", name)
