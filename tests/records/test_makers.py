"""Made-up readings in the layouts that instruments and historians export."""

import pytest

from tests.records.shown import times, values

EXPORTS = {
    "YSI KOR": (
        "sep=,\nKorEXO MEASUREMENT DATA FILE EXPORT,,,,\n,,,,\nFILE CREATED:,3/20/2024 10:00,,,\n"
        ",,MEAN VALUE:,50.9,0.4\n,,STANDARD DEVIATION:,0.9,0.01\n,,,,\n"
        ",,SENSOR SERIAL NUMBER:,19A100001,19A100002\n"
        "Date (MM/DD/YYYY),Time (HH:mm:ss),Site Name,Temp \u00b0F,SpCond mS/cm\n"
        "3/4/2024,13:30:00,Intake,50,0.41\n3/4/2024,13:45:00,Intake,51.8,0.39\n".encode("utf-16"),
        ["Date", "Time"],
        "Temp",
        "SpCond",
    ),
    "In-Situ": (
        '"Location Properties"\n"Location Name = Intake"\n\n"Log Properties"\n"Interval = 00:15:00"\n'
        '\n"Date Time","Specific Conductivity (\u00b5S/cm) (600001)","Temperature (\u00b0C) (600001)"'
        ',"Marked"\n"2024-03-04 13:30:00","410","10",""\n"2024-03-04 13:45:00","390","11",""\n'
        '\n"Log Notes"\n"2024-03-04 13:50:00 Stopped"\n',
        ["Date Time"],
        "Temperature",
        "Specific Conductivity",
    ),
    "HOBO": (
        '"Plot Title: Intake"\n"#","Date Time, GMT-05:00","Low Range, \u03bcS/cm (LGR S/N: 1, SEN '
        'S/N: 1)","Temp, \u00b0F (LGR S/N: 1, SEN S/N: 1)","Stopped (LGR S/N: 1)"\n'
        "1,2024/03/04 01:30:00 PM,410,50.000\n2,2024/03/04 01:45:00 PM,390,51.800,Logged\n",
        ["Date Time"],
        "Temp",
        "Low Range",
    ),
    "Hach": (
        "Device,HQ40d,,,,\nDate,Time,Reading,Reading Units,Temp,Temp Units\n"
        "04-Mar-2024,13:30,0.41,mS/cm,10,\u00baC\n04-Mar-2024,13:45,390,\u00b5S/cm,11,\u00baC\n".encode(
            "cp1252"
        ),
        ["Date", "Time"],
        "Temp",
        "Reading",
    ),
    "Campbell": (
        '"TOA5","Intake","CR300","1"\n"TIMESTAMP","RECORD","T_Avg","Ct_Avg"\n"TS","RN","Deg F","mS/cm"\n'
        '"","","Avg","Avg"\n"2024-03-04 13:30:00",0,50,0.41\n"2024-03-04 13:45:00",1,51.8,0.39\n',
        ["timestamp"],
        "t_avg",
        "ct_avg",
    ),
    "historian": (
        "Bericht;Rohwasser\nTag;TT_101.PV;AT_102.PV\nZeit (TT.MM.JJJJ);Temperatur;Leitf\u00e4higkeit\n"
        "Einheit;\u00b0C;mS/m\n04.03.2024 13:30;10,0;41,0\n04.03.2024 13:45;11,0;39,0\n"
        "Mittelwert;10,5;40,0\n".encode("cp1252"),
        ["Zeit"],
        "TT_101.PV",
        "Leitfahigkeit",
    ),
}


@pytest.mark.parametrize("maker", EXPORTS)
def test_export(load, maker):
    content, time, temperature, conductivity = EXPORTS[maker]
    records = load(content, f"temperature={temperature}", f"conductivity={conductivity}", time=time)
    assert times(records) == ["2024-03-04 13:30", "2024-03-04 13:45"]
    assert values(records, "temperature") == [10, 11]
    assert values(records, "conductivity") == [410, 390]
