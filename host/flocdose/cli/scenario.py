from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.reading import Inputs, Time, named_columns, reads_records, show_notes
from flocdose.cli.water import JarCurves, WithPlant
from flocdose.errors import InputError
from flocdose.records.options import ReadOptions


@reads_records
def command(
    scenarios: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[SCENARIO.toml...]", help="Default: the commissioning set."),
    ] = None,
    model: Annotated[
        list[Path] | None,
        typer.Option(metavar="MODEL.json", help="May be repeated. The bench site has its own."),
    ] = None,
    site: Annotated[
        Path | None, typer.Option(metavar="SITE.toml", help="Default: the built-in bench site.")
    ] = None,
    trace: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Inject the faults into this water. Default: steady."),
    ] = None,
    inputs: Inputs = None,
    time: Time = None,
    plant: WithPlant = False,
    jar_curves: JarCurves = None,
    *,
    options: ReadOptions,
) -> None:
    """Inject faults into the simulated firmware, and check what must hold. Exits with 1 if not."""
    from flocdose.bench import scenario, scenario_file, scenario_site, simulated
    from flocdose.bench.replay_job import needs_model
    from flocdose.bench.trace import Candidate, read_trace
    from flocdose.compiler import compile_models
    from flocdose.site import files

    own_site = files.load(site) if site else None
    if own_site and needs_model(own_site) and not model:
        raise InputError("Give the site's own models too, each as --model MODEL.json.")
    paths = scenarios or sorted(scenario_file.SHIPPED.glob("*.toml"))
    loaded = [scenario_file.load(path) for path in paths]
    if plant or jar_curves:
        loaded = [each.model_copy(update={"treatment": True}) for each in loaded]
    if model or site:
        candidate = Candidate.load(model or [])
    else:
        candidate = Candidate(
            "the invented law", compile_models([simulated.plain_model()]).data, {}
        )
    settings, water = own_site or scenario_site.full_bench(candidate, []), None
    if trace:
        given = named_columns(inputs)
        water = read_trace(
            [trace], [candidate], settings, given=given, time=time or (), options=options
        )
    tally = dict.fromkeys(("passed", "FAILED", "not run"), 0)
    for path, each in zip(paths, loaded, strict=True):
        try:
            own = settings if site else scenario_site.full_bench(candidate, each.needs)
            outcome = scenario.run(each, candidate, own, water, jar_curves)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        word = "not run" if outcome.lacking else "FAILED" if outcome.failures else "passed"
        tally[word] += 1
        why = f" (it needs {outcome.lacking})" if outcome.lacking else ""
        show_notes(
            [f"{word:8} {each.title}{why}", *(f"{'':10} {line}" for line in outcome.failures)]
        )
    counts = ", ".join(f"{count} {word}" for word, count in tally.items() if count)
    dosing = ", dosing a simulated plant" if plant or jar_curves else ""
    print(f"Simulated with {candidate.name} on {site or 'the bench site'}{dosing}: {counts}.")
    if not scenarios:
        print(f"To write your own, start from a file in {scenario_file.SHIPPED}")
    if tally["FAILED"] or not tally["passed"]:
        raise typer.Exit(1)
