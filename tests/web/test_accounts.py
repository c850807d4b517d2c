import pytest
from django.test import Client

from tests.helpers import JITTER, page, text_of


@pytest.fixture
def browser(demo, django_user_model):
    django_user_model.objects.create_user("gwen", password="old oil lamp")
    return Client(enforce_csrf_checks=True)


def filled(browser, address, action=None, **fields):
    """The form as a tab would send it, now or later."""
    form = page(browser, address).select_one(f"form[action='{action}']" if action else "main form")
    values = {one["name"]: one.get("value", "") for one in form.select("input[name]")} | fields
    return lambda: browser.post(form.get("action") or address, values, follow=True)


def log_in(browser, password="old oil lamp"):
    link = page(browser, JITTER).select_one("footer a[href^='/login']")["href"]
    return filled(browser, link, username="gwen", password=password)


def test_logging_in_from_two_tabs_leads_both_back_to_the_page(browser):
    for send in (log_in(browser), log_in(browser)):
        reply = send()
        assert (reply.status_code, reply.redirect_chain[-1][0]) == (200, JITTER)


def test_logging_out_from_a_tab_of_an_earlier_login_is_no_error(browser):
    log_in(browser)()
    first, second, third = (filled(browser, JITTER, "/logout") for _ in range(3))
    assert [first().status_code, second().status_code] == [200, 200]
    log_in(browser)()
    assert "Log out" in third().text


def test_a_reader_changes_their_password(browser):
    log_in(browser)()
    new = dict.fromkeys(("new_password1", "new_password2"), "a new paraffin lamp")
    assert "incorrectly" in filled(browser, "/password", old_password="wrong", **new)().text
    assert "changed" in filled(browser, "/password", old_password="old oil lamp", **new)().text
    filled(browser, JITTER, "/logout")()
    log_in(browser, "a new paraffin lamp")()
    assert "Log out" in text_of(page(browser, "/").footer)


@pytest.mark.parametrize("address", ["/logout", "/admin/logout/"])
def test_a_link_to_log_out_asks_first(admin_client, address):
    assert "Log out?" in admin_client.get(address, follow=True).text
    assert admin_client.get("/admin/").status_code == 200
    admin_client.post(address)
    assert admin_client.get("/logout").url == "/"
