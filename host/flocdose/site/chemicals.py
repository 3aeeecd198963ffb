"""How each coagulant is usually delivered. A supplier's sheet outranks these figures."""

from typing import NamedTuple


class Liquid(NamedTuple):
    strength_percent: float  # 100 where plants count their dose as the liquid itself
    specific_gravity: float


USUAL = {
    "alum": Liquid(48.5, 1.33),
    "ferric_chloride": Liquid(40, 1.42),
    "ferric_sulfate": Liquid(43, 1.55),
    "pacl": Liquid(100, 1.2),
    "ach": Liquid(100, 1.34),
}
