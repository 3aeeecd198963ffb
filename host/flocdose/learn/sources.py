"""From a user's files and column names to the rows that a model learns from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from flocboard.quantities import BASES, DOSE
from flocdose.errors import InputError
from flocdose.learn import cleaning, outcome, passage
from flocdose.learn.options import Options
from flocdose.learn.outputs import kind_of
from flocdose.learn.samples import Samples
from flocdose.message import Message, flag
from flocdose.records import ReadOptions, Records, jar_sheets, read
from flocdose.records.options import RUNNING
from flocdose.wording import counted

_FLOW_HEADINGS = (
    *("raw flow", "raw water flow", "influent flow", "inlet flow", "intake flow", "inflow"),
    *("plant flow", "flow", "flow rate", "caudal", "vazao", "debit", "durchfluss", "portata"),
)


@dataclass(frozen=True)
class Source:
    """Where the records are. Columns are given by their headings."""

    files: Sequence[Path]
    target: str
    inputs: Mapping[str, str]  # the column of each input, by its name
    time: Sequence[str] = ()
    name: str = DOSE  # of the output
    flow: str | None = None  # shows when the plant was stopped; by default, a column so headed
    simulated: bool = False  # whether a simulator's rows may be learned
    # For a raw jar-test sheet or a log: the column of settled turbidity, or one for each dose.
    settled: str | Mapping[float, str] | None = None
    settled_max: float | None = None
    sample: str | None = None
    basin: passage.Basin | None = None  # for a log, to learn from how its water settled
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if not self.inputs:
            raise InputError(
                Message("Give at least one input, such as {0} turbidity=COLUMN.", flag("--input"))
            )
        if self.name in self.inputs:
            raise InputError(
                Message(
                    "{0} names both the target and an input. Rename one, as in {1} best_{0}={2}.",
                    self.name,
                    flag("--target"),
                    self.target,
                )
            )
        if self.target.casefold() in map(str.casefold, self.inputs.values()):
            raise InputError(
                Message(
                    "The column {0} is both the target and an input. Leave one out.", self.target
                )
            )
        if bool(self.settled) != (self.settled_max is not None) or (
            self.sample and not self.settled
        ):
            raise InputError(
                Message(
                    "Give {0} and {1} together.",
                    flag("--settled", "COLUMN"),
                    flag("--settled-max", "NTU"),
                )
            )
        if self.basin and (self.sample or not isinstance(self.settled, str)):
            raise InputError(
                Message(
                    "A basin is for a log of settled turbidity. Give one {0} and {1} with it, and "
                    "no {2}.",
                    flag("--settled", "COLUMN"),
                    flag("--settled-max", "NTU"),
                    flag("--sample"),
                )
            )


def read_samples(source: Source, options: Options) -> Samples:
    """The complete rows of a running plant, each once, oldest first."""
    return samples_of(read_records(source, options), source.name, list(source.inputs), options)


def samples_of(records: Records, target: str, inputs: list[str], options: Options) -> Samples:
    samples = Samples.of(records, target, inputs)
    return cleaning.without_copies(cleaning.without_stops(samples, options))


def read_records(source: Source, options: Options) -> Records:
    """A row for each water, with the value that was right for it. Some may be incomplete."""
    names, kind = list(source.inputs), kind_of(source.name, options)
    is_dose = kind != "estimate"
    by_dose = source.settled if isinstance(source.settled, Mapping) else {}
    doses = {f"{jar_sheets.SETTLED} at {dose:g}": dose for dose in by_dose}
    sheet = {name: by_dose[dose] for name, dose in doses.items()}
    if isinstance(source.settled, str):
        sheet = {jar_sheets.SETTLED: source.settled}
        sheet |= {jar_sheets.SAMPLE: source.sample} if source.sample else {}
    if taken := set(sheet) & {source.name, *names}:
        raise InputError(
            Message(
                "{0} needs the name {1} for itself. Choose another.", flag("--settled"), taken.pop()
            )
        )

    columns: dict[str, str | Sequence[str]] = {**source.inputs, **sheet}
    if not doses:  # a board's exports call any coagulant's column "dose"
        columns[source.name] = (source.target, DOSE) if kind == "coagulant" else source.target
    if source.basin and kind != "coagulant":
        raise InputError(
            Message(
                "Settled turbidity shows the need for a coagulant only. Check {0}.",
                flag("--target"),
            )
        )
    flow = passage.FLOW if source.basin else RUNNING  # a basin needs it in m3/h
    if flow not in names and (source.flow or (is_dose and "flow" not in names)):
        columns[flow] = source.flow or _FLOW_HEADINGS
    signs = [name for name in passage.SIGNS if source.basin and name not in columns]
    texts = [name for name in signs if name in passage.TEXTS]
    records = read(
        source.files,
        columns | {name: name for name in signs},
        time=source.time,
        optional=[jar_sheets.SETTLED] if source.basin and len(source.files) > 1 else [],
        unasked=signs + [flow] * (flow in columns and flow not in names and not source.flow),
        text=[jar_sheets.SAMPLE] if source.sample else texts,
        lead=None if source.basin else source.name,  # a basin's delay needs every reading
        options=source.reading,
    )
    records = _allowing_simulated(records, source.simulated)
    _check_basis(records, source.name, options.basis)

    if source.settled_max is None:
        if is_dose:
            jar_sheets.refuse_raw_sheet(records, source.name, names)
        return records
    if source.basin:
        return outcome.needed_doses(records, source.name, names, source.settled_max, source.basin)
    if doses:
        return jar_sheets.best_columns(records, source.name, doses, source.settled_max)
    return jar_sheets.best_jars(records, source.name, names, source.settled_max, is_dose=is_dose)


def _allowing_simulated(records: Records, allowed: bool) -> Records:
    found = [
        Message(
            "{0} has {1} from a simulator, and not from real water.", file, counted(rows, "row")
        )
        for file, rows in records.simulated.items()
    ]
    if found and not allowed:
        raise InputError(
            Message(
                "{0} Leave those out of a model that will dose a plant. To learn from them all the "
                "same, add {1}.",
                found[0],
                flag("--simulated"),
            ),
            "simulated",
        )
    return replace(records, notes=[*records.notes, *found])


def _check_basis(records: Records, target: str, asked: str | None) -> None:
    """Doses on two bases differ by a factor of up to 23, so a contradiction is never learned."""
    stated = records.bases.get(target)
    if not asked or stated in (None, asked):
        return
    remedy = Message("Give {0} {1}, or convert the column.", flag("--basis"), stated)
    if stated not in BASES:
        remedy = Message("Convert the column (as Al2O3, times 0.529, is as metal) and its heading.")
    raise InputError(
        Message(
            "The doses under {0} are stated as {1}, but {2} is {3}. {4}",
            records.columns[target],
            stated,
            flag("--basis"),
            asked,
            remedy,
        ),
        "basis",
    )
