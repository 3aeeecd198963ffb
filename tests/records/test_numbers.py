import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flocdose.records import read
from tests.records.shown import notes, values


def column(*cells, heading="x", separator="\t"):
    return "".join(f"n{separator}{cell}\n" for cell in (heading, *cells))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "1,234"], [1234.5, 1234, 1.234]),
        (["1\u00a0234,5", "1'234", "0,125"], [1234.5, 1234, 0.125]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["7.125", "7.250"], [7.125, 7.25]),
        (["7.1", "7,2", "7.125", "7.3"], [7.1, 7.2, 7.125, 7.3]),
        (["1.5E+2", "1,5e2", "+3", ".5", "5."], [150, 150, 3, 0.5, 5]),
        (["\u22121.5", "(1.5)", "1.5-", "\uff11\uff12"], [-1.5, -1.5, -1.5, 12]),
        (["<0.1", "< 2", ">1000", "\u22644"], [0.05, 1, 1000, 2]),
        (["1", "-", "NULL", "#N/A", "NAN", "INF", "", "-9999", "-9999.0"], [1, *[None] * 8]),
        (["1", "about 3", "1-2", "1..2", "1_0", "3 dogs", "1.2.3", "2"], [1, *[None] * 6, 2]),
        (["7998", "7999", "8000"], [7998, 7999, 8000]),
        (["12", "7999", "3.4e38"], [12, None, None]),
    ],
)
def test_spellings_of_numbers(load, cells, expected):
    assert values(load(column(*cells), "x"), "x") == expected


@settings(max_examples=60)
@given(st.lists(st.floats(-900, 6000), min_size=1, max_size=20), st.integers(0, 17), st.booleans())
def test_numbers_are_read_exactly(tmp_path_factory, numbers, places, comma):
    cells = [f"{number:.{places}f}" for number in (0.5, *numbers)]
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    content = column(*cells, separator=";")
    path.write_text(content.replace(".", ",") if comma else content)
    assert values(read([path], {"x": "x"}), "x") == [float(cell) for cell in cells]


@pytest.mark.parametrize(
    "content",
    [
        'x,y\n"1,234",5\n',
        "x;y\n1.234;5\n",
        "x\n1,234\n980\n",
        "x\ty\n1.234\t2,4\n",
        "x;y\n1,234;5\n",
    ],
)
def test_a_doubtful_mark_is_never_guessed(load, refused, content):
    refused("line 2...234' in 'x' could be...--decimal", content, "x")
    both = {values(load(content, "x", decimal=mark), "x")[0] for mark in ("point", "comma")}
    assert both == {1.234, 1234}


def test_another_column_can_settle_the_mark(load):
    assert values(load("x;y\n1.234;7,1\n", "x"), "x") == [1234]
    assert values(load("x;y\n1,234;7,1\n", "x"), "x") == [1.234]
    assert values(load('x,y\n"1,234",7.1\n', "x"), "x") == [1234]
    assert values(load('x,pumps\n1.234,"2,4"\n', "x"), "x") == [1.234]


def test_one_slip_does_not_multiply_a_column_by_a_thousand(refused):
    refused("--decimal", column(*["7.125"] * 9, "7,1"), "x")


def test_says_which_cells_were_not_numbers(load, refused):
    said = notes(load(column("1", "seven", "-", "7999", "<1", heading="ph"), "ph"))
    assert "1 cell such as 'seven' read as blank, not being a number (line 3)" in said
    assert "'7999' read as blank, being a logger's fault code (line 5)" in said
    assert "'<1' read as half that detection limit (line 6)" in said
    refused("line 2: 'ph' holds no numbers", "n,ph\n1,acid\n2,acid\n", "ph")


def test_slightly_negative_turbidity_is_clean_water(load):
    records = load(column("-0.4", "-40", "3", heading="turbidity"), "turbidity")
    assert values(records, "turbidity") == [0, -40, 3]


@pytest.mark.parametrize(
    ("name", "heading", "cell", "expected"),
    [
        ("conductivity", "SpCond (mS/cm)", "0.754", 754),
        ("conductivity", "SpCond \u00b5S/cm", "754", 754),
        ("conductivity", "EC at 25 \u00b0C [mS/m]", "75.4", 754),
        ("conductivity", "cond_mS_cm", "0.754", 754),
        ("conductivity", "EC (mS cm\u207b\u00b9)", "0.754", 754),
        ("conductivity", "Cond mS/cm @25C", "0.754", 754),
        ("conductivity", "EC", "0.754 mS/cm", 754),
        ("temperature", "Temp, \u00b0F (LGR S/N: 123, SEN S/N: 123)", "50", 10),
        ("temperature", "Temp\u00b0F", "32", 0),
        ("temperature", "Temp \u00baF", "32", 0),
        ("temperature", "TempF", "32", 0),
        ("temperature", "Water temp (degrees F)", "41", 5),
        ("temperature", "T (K)", "283.15", 10),
        ("temperature", "01_00011", "50", 10),
        ("flow", "Flow (MGD)", "1", 157.725),
        ("flow", "flow_gpm", "100", 22.712),
        ("flow", "Q L/s", "10", 36),
        ("flow", "Q (m\u00b3/d)", "240", 10),
        ("flow", "Q (ML/d)", "24", 1000),
        ("flow", "Q (cfs)", "1", 101.941),
        ("flow", "flow_m3_h", "50", 50),
        ("alkalinity", "Alk (meq/L)", "2", 100.08),
        ("alkalinity", "Alk (mg/L as CaCO3)", "80", 80),
        ("colour", "Colour (mg/L Pt-Co)", "15", 15),
        ("uv254", "UV254 (1/m)", "12", 0.12),
        ("uv254", "UV254 (cm-1)", "0.12", 0.12),
        ("turbidity", "Filter F", "3 FNU", 3),
        ("dose", "Alum (g/m3)", "20", 20),
        ("dose", "Alum (lb/MG)", "83.45", 10),
    ],
)
def test_units_are_converted(load, name, heading, cell, expected):
    records = load(column(cell, heading=heading), f"{name}={heading}")
    assert values(records, name) == pytest.approx([expected], abs=1e-3)


def test_units_come_from_rows_columns_and_the_option(load):
    for content in (
        "n,EC\n,mS/cm\n1,0.5\n",
        "-,mS/cm\nn,EC\n1,0.5\n",
        "EC,Units\n0.5,mS/cm\n500,\u00b5S/cm\n".encode("cp1252"),
    ):
        assert set(values(load(content, "conductivity=EC"), "conductivity")) == {500}
    records = load("n,EC (uS/cm)\n1,0.5\n", "conductivity=EC", units={"conductivity": "mS/cm"})
    assert values(records, "conductivity") == [500]


def test_a_unit_of_another_kind_is_refused_with_the_fix(refused):
    refused("'ODO % sat' is in...--unit do=mg/L", "ODO % sat\n95\n", "do=ODO % sat")
    refused("is in L/h...mg/L", "Alum (L/h)\n95\n", "dose=Alum")
    refused("is in mV", "n,ph\n,mV\n1,-30\n", "ph")
    refused("is in acre-ft/yr", "Flow (acre-ft/yr)\n95\n", "flow")
    refused("line 3...is in %", "do\n9\n95%\n", "do")
    refused("'500' has no unit", "EC\n1.2 mS/cm\n500\n", "conductivity=EC")
    refused("--unit flow=NTU", "flow\n9\n", "flow", units={"flow": "NTU"})
    refused("--unit names flwo", "flow\n9\n", "flow", units={"flwo": "L/s"})
    refused("second table", "n,flow\nNo,L/s\n1,5\nNo,gpm\n2,5\n", "flow")


def test_other_names_keep_the_unit_of_their_heading(load, refused):
    files = ["BOD (mg/l),Level (ft),n,dose\n2,3,4,5\n", "BOD (ug/L),Level,n,dose\n3000,3,4,5\n"]
    records = load(files, "bod5=BOD", "level", "n", "dose")
    assert records.units == {"bod5": "mg/L", "level": "ft", "n": "", "dose": "mg/L"}
    assert values(records, "bod5") == [2, 3]
    refused("mg/L in one file and in % in another", ["x (mg/L)\n1\n", "x (%)\n1\n"], "x")


@pytest.mark.parametrize(
    ("name", "reading", "unit", "expected"),
    [("conductivity", 1.2, "mS/cm", 1200), ("temperature", 41, "F", 5)],
)
def test_readings_that_look_like_another_unit_need_theirs_stated(
    load, refused, name, reading, unit, expected
):
    content = f"{name}\n{reading}\n"
    refused(f"states no unit...--unit {name}={unit}", content, name)
    assert values(load(content, name, units={name: unit}), name) == [expected]
