"""The chemicals that plants feed, by their operators' names, and how each is usually delivered."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Chemical:
    title: str
    basis: str
    strength_percent: float
    specific_gravity: float


# The strengths are the usual ones. A supplier's sheet outranks them.
COAGULANTS = {
    "alum": Chemical("Liquid alum", "dry", 48.5, 1.33),
    "ferric_chloride": Chemical("Ferric chloride", "dry", 40, 1.42),
    "ferric_sulfate": Chemical("Ferric sulfate", "dry", 43, 1.55),
    "pacl": Chemical("Polyaluminium chloride (PACl)", "product", 100, 1.2),
    "ach": Chemical("Aluminium chlorohydrate (ACH)", "product", 100, 1.34),
}
ALKALIS = {
    "soda_ash": Chemical("Soda ash", "dry", 10, 1.1),
    "caustic_soda": Chemical("Caustic soda", "dry", 25, 1.27),
    "lime": Chemical("Hydrated lime", "dry", 5, 1.03),
}
ACIDS = {
    "sulfuric_acid": Chemical("Sulfuric acid", "dry", 93, 1.83),
    "hydrochloric_acid": Chemical("Hydrochloric acid", "dry", 31, 1.16),
}
UNNAMED = ("acid", "caustic")  # any other acid or alkali
FOR_PH = (*ALKALIS, *ACIDS, *UNNAMED)


def is_acid(name: str) -> bool:
    return name.endswith("acid")
