"""The base of the files that are checked field by field."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Strict(BaseModel):
    """Unknown keys, wrong types and numbers that are not finite fail."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


def first_fault(error: ValidationError) -> str:
    # For a field of several types, the list of words that it takes says the most.
    faults = error.errors()
    own = [each for each in faults if each["loc"][:-1] == faults[0]["loc"][:-1]]
    fault = next((each for each in own if each["type"] == "literal_error"), faults[0])
    place = ".".join(str(part) for part in fault["loc"] if "[" not in str(part))
    reason = fault["msg"].removeprefix("Value error, ")
    reason = reason[0].lower() + reason[1:]
    return f"at {place}, {reason}" if place else reason
