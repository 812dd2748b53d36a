import pytest

from tooldeps.support.secrets import hide, may_hold_secret


@pytest.mark.parametrize("name", ["my_token", "DB_CREDENTIAL", "PGPASSWORD", "AUTHORIZATION"])
def test_a_secret_of_the_environment_is_shown_by_its_name(monkeypatch, name):
    monkeypatch.setenv(name, "open-sesame")
    assert hide("refused open-sesame") == f"refused ${name}"


def test_an_author_is_no_secret(monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Ada Lovelace")
    assert hide("no Ada Lovelace") == "no Ada Lovelace"


def test_a_secret_that_holds_another_is_hidden_whole(monkeypatch):
    monkeypatch.setenv("A_KEY", "open-sesame")
    assert hide("bad open-sesame-twice", ["open-sesame-twice", ""]) == "bad ***"


def test_a_url_loses_its_login_and_its_keys_alone():
    url = "https://ada:pw@example.org/a?page=2&api_key=abc"
    assert hide(url) == "https://***@example.org/a?page=2&api_key=***"


@pytest.mark.parametrize(
    ("line", "holds"),
    [("srv --credential abc", True), ("https://example.org/?a=b", True), ("srv --port 80", False)],
)
def test_a_command_line_may_hold_a_secret(line, holds):
    assert may_hold_secret(line) == holds
