"""Records as plain lists, with None for what is missing."""

import pandas as pd


def values(records, name):
    return [None if pd.isna(value) else value for value in records.values[name]]


def times(records):
    return [None if pd.isna(t) else str(t).removesuffix(":00") for t in records.time]


def notes(records):
    return "\n".join(records.notes)
