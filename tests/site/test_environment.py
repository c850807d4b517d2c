import pytest
from django.core.exceptions import ImproperlyConfigured

from archive.site import environment

READERS = {
    "flag": environment.flag,
    "number": lambda name: environment.number(name, 7),
    "url": lambda name: environment.base_url(),
}


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        ("flag", "True\r", True),
        ("flag", " off", False),
        ("flag", "", False),
        ("number", "12 ", 12),
        ("number", " ", 7),
        ("url", "https://archive.example.org/ ", "https://archive.example.org"),
        ("url", "http://[::1]:8000", "http://[::1]:8000"),
        ("url", "http://archive:8000", "http://archive:8000"),
    ],
)
def test_a_setting_is_read_as_people_type_it(monkeypatch, kind, typed, value):
    monkeypatch.setenv("ARCHIVE_BASE_URL", typed)
    assert READERS[kind]("ARCHIVE_BASE_URL") == value


@pytest.mark.parametrize(
    ("kind", "typed"),
    [("flag", "ture"), ("number", "-1"), ("number", "1.5"), ("url", "archive.example.org"), ("url", "https://a.org/x")],
)
def test_a_wrong_value_is_named_with_its_variable(monkeypatch, kind, typed):
    monkeypatch.setenv("ARCHIVE_BASE_URL", typed)
    with pytest.raises(ImproperlyConfigured, match=f"ARCHIVE_BASE_URL must be .*, not '{typed}'"):
        READERS[kind]("ARCHIVE_BASE_URL")
