from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.reading import show_notes
from flocdose.cli.water import JarCurves

_WORTH_DAYS = 28
_NEXT = """
With no records, start with: flocdose init --board pico
With your own records:
  flocdose train records.csv --target DOSE --input turbidity=COLUMN --input ph=COLUMN -o model.json
  flocdose replay model.json trace.csv --time COLUMN -o replay.csv --report replay.html
  flocdose sim                              (a simulated board; it prints its PORT)
  flocdose flash model.json --port PORT
  flocdose monitor --port PORT"""


def command(
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write.")
    ] = Path("flocdose-demo"),
    jar_curves: JarCurves = None,
) -> None:
    """Learn a plant that has no records. Then train on records, and run a storm. All simulated."""
    from flocdose.bench import simulated
    from flocdose.bench.day_one import learn_from_nothing
    from flocdose.bench.plant import river
    from flocdose.bench.plant.sizing import with_trim
    from flocdose.bench.plant.treatment import Plant
    from flocdose.bench.replay import replay
    from flocdose.bench.replay_job import Replayed, plant_design
    from flocdose.bench.rig import Rig
    from flocdose.bench.summary import Summary
    from flocdose.bench.trace import Candidate, Trace, bench_for, read_trace
    from flocdose.bench.worth import worth
    from flocdose.learn.sources import Source
    from flocdose.learn.training import train
    from flocdose.model import files
    from flocdose.records import write_csv
    from flocdose.report.figures import png
    from flocdose.report.learning import learning_picture
    from flocdose.report.replay import draw_timeline, height_in, replay_report
    from flocdose.saving import save

    schooling = learn_from_nothing()
    save(out / "demo-learning.png", learning_picture(schooling))
    print("All that follows is SIMULATED. Never dose real water by it.")
    print(
        "1. A board with no model started from one usual dose, and had a jar test every other "
        f"day. {schooling.sentence()}"
    )

    history, storm = out / "simulated-history.csv", out / "simulated-storm.csv"
    write_csv(simulated.history(), history)
    write_csv(simulated.storm(), storm)
    print("2. Made a SIMULATED history and storm, for a plant that has records.")

    inputs = ["turbidity", "ph", "conductivity"]
    training = train(Source([history], "dose", {name: name for name in inputs}, ["time"]))
    files.save(training.model, out / "demo-model.json")
    print(f"3. Trained on {len(training.samples):,} jar tests. {training.verdict}")

    candidate = Candidate.load([out / "demo-model.json"])
    assert candidate.data, "a model compiles to a table"
    save(out / "demo-table.bin", candidate.data)
    print(f"4. Compiled and proved a table of {len(candidate.data):,} bytes.")

    trace = read_trace([storm], [candidate])
    settings = bench_for(trace, [candidate])
    with Rig.running(settings, candidate.data).connect() as board:
        status = board.status()
    print(
        f"5. Flashed the simulator. It runs model {status['model']}, and doses "
        f"{status['dose_mg_l']:.3g} mg/L at duty {status['duty']:.1%}."
    )

    design = plant_design(trace, candidate, settings, jar_curves)
    settings = with_trim(settings, design)
    summary = Summary(replay(trace, candidate, settings, plant=Plant(design)))
    write_csv(summary.run.frame(), out / "demo-replay.csv")
    picture = png(
        lambda figure: draw_timeline(figure, [summary]), "A simulated storm", height_in(summary)
    )
    save(out / "demo-storm.png", picture)
    print(f"6. Ran the storm through the firmware and {design.description}.")
    show_notes(f"     {line}" for line in summary.lines())

    found = worth(Trace.of(river.trace(_WORTH_DAYS)), candidate, settings, design)
    save(out / "demo-report.html", replay_report(Replayed([summary], found), "a simulated storm"))
    print(f"7. Dosed that plant in four ways for {_WORTH_DAYS} simulated days.")
    show_notes(f"     {line}" for line in (found.lines() if found else ()))
    pictures = "demo-learning.png, demo-storm.png or demo-report.html"
    show_notes([f"The files are in {out}. Open {pictures}.", _NEXT])
