"""The chemicals that a site may name, and what each does to the water's alkalinity.

Alkalinity is in mg of CaCO3 for each mg of the dose, by the dose's basis. "dry" and "metal" follow
from the formula. "product" is for the usual commercial liquid, whose strength is noted.
"""

# The alkalinity that each uses.
COAGULANTS: dict[str, dict[str, float]] = {
    "alum": {"dry": 0.505, "metal": 5.56, "product": 0.245},  # 48.5%
    "ferric_chloride": {"dry": 0.925, "metal": 2.69, "product": 0.37},  # 40%
    "ferric_sulfate": {"dry": 0.751, "metal": 2.69, "product": 0.32},  # 12% iron
    "pacl": {"dry": 0.88, "metal": 1.66, "product": 0.088},  # dry is as Al2O3; 10%
    "ach": {"dry": 0.49, "metal": 0.93, "product": 0.113},  # dry is as Al2O3; 23%
}

# The alkalinity that each gives. An acid takes it away.
PH_CHEMICALS: dict[str, dict[str, float]] = {
    "soda_ash": {"dry": 0.94, "product": 0.94},  # sold dry
    "caustic_soda": {"dry": 1.25, "product": 0.625},  # 50%
    "lime": {"dry": 1.35, "product": 1.35},  # hydrated, and sold dry
    "sulfuric_acid": {"dry": -1.02, "product": -0.95},  # 93%
    "hydrochloric_acid": {"dry": -1.37, "product": -0.43},  # 31.5%
}
PH_CHEMICALS["caustic"] = PH_CHEMICALS["caustic_soda"]
PH_CHEMICALS["acid"] = PH_CHEMICALS["sulfuric_acid"]

# The dissolved carbon that comes with each unit of that alkalinity.
CARBONATES = {"soda_ash": 0.5}


def is_acid(chemical: str) -> bool:
    return PH_CHEMICALS[chemical]["dry"] < 0
