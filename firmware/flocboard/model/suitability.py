"""Whether a table suits a site."""

from flocboard.errors import need
from flocboard.quantities import DOSE_UNIT, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.model.table import Table


def check_table(settings: dict, table: "Table") -> None:
    """Refuse a table whose inputs, units or dose basis are not the site's."""
    inputs, outputs = settings["inputs"], {output.name: output for output in table.outputs}
    for output in table.outputs:
        for name, unit in zip(output.inputs, output.units):
            need(
                name in inputs or name == "flow",
                f"The model for {output.name} needs {name}, which the site lacks. "
                f'Add [inputs.{name}] to site.toml: a probe, or kind = "lab".',
            )
            ours = unit_of(name, inputs.get(name, {}))
            need(
                unit == ours or not (unit and ours),
                f"The model takes {name} in {unit}, and the site gives it in {ours}. "
                f"Train it again with {name} in {ours}.",
            )
    for name in settings["limits"]:
        need(
            name in inputs or name in outputs or not outputs,
            f"limits.{name} is for neither an input nor an output of the model. "
            "Remove it, or flash that model too.",
        )
    for name, spec in settings["pumps"].items():
        if spec["follow"] != "model" or not outputs:
            continue
        followed = outputs.get(spec["output"])
        if followed is None:
            need(
                settings["site"]["bench"],
                f"The {name} pump follows the output {spec['output']}, and the table has only "
                f"{', '.join(sorted(outputs))}. Flash all the site's models together.",
            )
            continue
        need(
            followed.unit == DOSE_UNIT,
            f"The {name} pump needs {DOSE_UNIT}, and {followed.name} is in "
            f"{followed.unit or 'no unit'}. Give it a dose to follow.",
        )
        need(
            followed.basis == spec.get("basis", followed.basis)
            or (followed.basis is None and settings["site"]["bench"]),
            f"The model's dose basis is {followed.basis or 'not stated'}, and the {name} pump's is "
            f"{spec.get('basis')}. Train with the --basis that the records use, and make "
            "the site's basis and strength_percent agree with it.",
        )
