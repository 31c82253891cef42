import pytest
from django.core.exceptions import ImproperlyConfigured
from kombu.utils.url import parse_url

from config.settings.environment import env, server_url


@pytest.mark.parametrize("password", ["ab/cd", "ab#cd", "12/34", "#a?b", "a@b:c", "[a]+b c", "50%"])
def test_a_password_can_be_written_as_it_is(monkeypatch, password):
    def read(url):
        monkeypatch.setenv("SOME_URL", url)
        return server_url("SOME_URL")

    mail = env.email_url_config(read(f"smtp+tls://me@example.org:{password}@127.0.0.1:587"))
    assert (mail["EMAIL_HOST_USER"], mail["EMAIL_HOST_PASSWORD"]) == ("me@example.org", password)
    assert (mail["EMAIL_HOST"], mail["EMAIL_PORT"]) == ("127.0.0.1", 587)
    database = env.db_url_config(read(f"postgres://me:{password}@127.0.0.1/site"))
    assert (database["PASSWORD"], database["NAME"]) == (password, "site")
    assert parse_url(read(f"redis://:{password}@127.0.0.1:6379/0"))["password"] == password


@pytest.mark.parametrize("secret", ["$HOME", "$ecret", "a$b"])
def test_a_dollar_sign_is_only_a_character(monkeypatch, secret):
    monkeypatch.setenv("SOME_SECRET", secret)
    assert env.str("SOME_SECRET", "") == secret


@pytest.mark.parametrize(
    "url",
    [
        "",
        "smtp://me:p%2Fss@127.0.0.1:25",
        "sqlite:////home/a@b/site.sqlite3",
        "sqlite://:memory:",
        "postgres://127.0.0.1:5432/site?user=me@example.org",
        "postgres://me:pass@one:5432,two:5433/site",
    ],
)
def test_an_address_that_was_right_stays_as_it_is(monkeypatch, url):
    monkeypatch.setenv("SOME_URL", url)
    assert server_url("SOME_URL") == url


@pytest.mark.parametrize("url", ["smtp://me:hunter2", "smtp://me:hunter2/x", "hunter2:x@127.0.0.1"])
def test_a_wrong_address_is_named_and_not_quoted(monkeypatch, url):
    monkeypatch.setenv("SOME_URL", url)
    with pytest.raises(ImproperlyConfigured, match="SOME_URL") as refused:
        server_url("SOME_URL")
    assert "hunter2" not in str(refused.value)
