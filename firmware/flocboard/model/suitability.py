"""Whether a table suits a site."""

from flocboard.errors import Refused
from flocboard.quantities import DOSE_UNIT, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from flocboard.model.table import Output, Table


def check_table(settings: "Mapping[str, Any]", table: "Table") -> None:
    """Refuse a table whose inputs, units or dose basis are not the site's."""
    inputs, outputs = settings["inputs"], {output.name: output for output in table.outputs}
    if not outputs:
        return
    for output in table.outputs:
        for name, unit in zip(output.inputs, output.units):
            if name not in inputs and name != "flow":
                raise Refused("model_needs_input", output=output.name, name=name)
            ours = unit_of(name, inputs.get(name, {}))
            if unit and ours and unit != ours:
                raise Refused("model_input_unit", name=name, model_unit=unit, site_unit=ours)
    for name in settings["limits"]:
        if name not in inputs and name not in outputs:
            raise Refused("limit_on_nothing", name=name)
    for pump, spec in settings["pumps"].items():
        if spec.get("output") in outputs:
            _check_followed(pump, spec, outputs[spec["output"]], settings["site"]["bench"])
        elif "output" in spec and spec["follow"] != "learned" and not settings["site"]["bench"]:
            raise Refused(
                "model_lacks_output", pump=pump, output=spec["output"], known=sorted(outputs)
            )


def _check_followed(pump: str, spec: "Mapping[str, Any]", output: "Output", bench: bool) -> None:
    unit = "pH" if spec["follow"] == "ph" else DOSE_UNIT
    if output.unit != unit:
        raise Refused(
            "model_output_unit",
            pump=pump,
            output=output.name,
            model_unit=output.unit,
            site_unit=unit,
        )
    same_basis = output.basis == spec.get("basis", output.basis) or (output.basis is None and bench)
    if unit == DOSE_UNIT and not same_basis:
        raise Refused(
            "model_basis", pump=pump, model_basis=output.basis, site_basis=spec.get("basis")
        )
