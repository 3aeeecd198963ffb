"""How the alkalinity of fresh water goes with its pH. Amounts are in mg/L as CaCO3."""

_PK1, _PK2, _PKW = 6.35, 10.33, 14.0  # at 25 C
_MG_PER_EQUIVALENT = 50_000


def charge(ph: float) -> float:
    """The alkalinity that each unit of dissolved carbon carries: 0 as CO2, 1 as bicarbonate."""
    co2, carbonate = 10 ** (_PK1 - ph), 10 ** (ph - _PK2)  # each over the bicarbonate
    return (1 + 2 * carbonate) / (co2 + 1 + carbonate)


def alkalinity(ph: float, carbon: float) -> float:
    """Of water at this pH with this much dissolved carbon."""
    return carbon * charge(ph) + _MG_PER_EQUIVALENT * (10 ** (ph - _PKW) - 10**-ph)
