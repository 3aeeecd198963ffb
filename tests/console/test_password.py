from flocdose.console.password import TRIES_EACH, TRIES_IN_ALL, WINDOW_S, Password

RIGHT = "contraseña larga"


def test_wrong_passwords_lock_one_address_out_for_a_while(tmp_path):
    now_s = 0
    password = Password(RIGHT, tmp_path, lambda: now_s)
    for _ in range(TRIES_EACH):
        assert password.attempt("phone", "wrong") is None
    assert password.attempt("phone", RIGHT) is None
    assert password.admits(password.attempt("laptop", RIGHT))
    now_s = WINDOW_S + 1
    assert password.attempt("phone", RIGHT)


def test_many_addresses_share_a_limit_that_spares_those_signed_in(tmp_path):
    password = Password(RIGHT, tmp_path)
    earlier = password.attempt("phone", RIGHT)
    for each in range(TRIES_IN_ALL):
        password.attempt(f"device {each}", "wrong")
    assert password.attempt("laptop", RIGHT) is None
    assert password.admits(earlier)


def test_a_pass_outlives_a_restart_but_not_a_new_password(tmp_path):
    given = Password(RIGHT, tmp_path).attempt("phone", RIGHT)
    assert Password(RIGHT, tmp_path).admits(given)
    assert not Password("another password", tmp_path).admits(given)
    assert not Password(RIGHT, tmp_path).admits("")


def test_signing_out_ends_that_pass_alone_and_a_restart_does_not_bring_it_back(tmp_path):
    password = Password(RIGHT, tmp_path)
    mine, theirs = password.attempt("phone", RIGHT), password.attempt("laptop", RIGHT)
    password.sign_out(mine)
    for each in (password, Password(RIGHT, tmp_path)):
        assert not each.admits(mine)
        assert not each.admits(mine + "=")
        assert each.admits(theirs)
