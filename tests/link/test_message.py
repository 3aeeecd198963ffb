"""A message is English text that can be worded again, with no parsing of its values."""

import copy
import pickle

from flocdose.errors import InputError
from flocdose.message import Message, command, controls_in, flag, joined, msgids, worded
from flocdose.wording import counted


def test_it_is_its_english_and_is_translated_a_sentence_at_a_time():
    message = Message("Check the cable. A model takes 1 to {1} inputs, not {0:.0f}.", 9.2, 6)
    assert message == "Check the cable. A model takes 1 to 6 inputs, not 9."
    assert msgids(message.template) == [
        "Check the cable.",
        "A model takes 1 to {0} inputs, not {1}.",
    ]
    assert worded(message, "es") == "Revise el cable. Un modelo admite de 1 a 6 entradas, no 9."


def test_a_users_text_is_never_translated_or_filled_in():
    message = joined([Message("{0}: {1}", "Check the cable.", "{0}"), counted(1, "jar test")])
    assert worded(message, "es") == "Check the cable.: {0} 1 prueba de jarras"


def test_it_survives_an_error_an_addition_and_another_process():
    error = InputError("a.csv: " + Message("Check the cable.") + Message(" {0}", flag("--time")))
    for same in (error, pickle.loads(pickle.dumps(error)), copy.deepcopy(error)):
        assert worded(same, "es") == "a.csv: Revise el cable. --time"
        assert controls_in(same) == ["--time"]


def test_a_page_shows_its_own_labels_for_flags_and_commands():
    message = Message("{0}, {1}", flag("--time", "COLUMN"), command("configure", "site.toml"))
    assert message == "--time COLUMN, `flocdose configure site.toml`"
    labels = {"--time": "Date", "flocdose configure": "Send"}
    assert worded(message, "en", labels) == "\u201cDate\u201d, \u201cSend\u201d"
