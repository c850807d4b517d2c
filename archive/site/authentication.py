"""Limits the guessing of passwords, in such a way that a stranger's guesses do not lock others out.

That takes a low limit for one address and a high one for an account. django-axes has one limit for both.
"""

import secrets
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from archive.web import throttle
from archive.web.middleware import Handler

# Failed logins: by one client to one account, by one client to all accounts, and by all clients to one account.
LOGIN_ATTEMPTS, LOGIN_ATTEMPTS_BY_CLIENT, LOGIN_ATTEMPTS_BY_ACCOUNT = 10, 50, 100
LOGIN_WINDOW_MINUTES = 15

_DEVICE_COOKIE = "device"
_DEVICE_COOKIE_AGE = timedelta(days=365)


class ThrottledBackend(ModelBackend):
    """For the site's login page, the admin's and HTTP Basic credentials alike."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> User | None:
        if request is None or username is None:
            return super().authenticate(request, username, password, **kwargs)
        limits = _limits(request, username)
        throttle.check(request, limits)
        if not (user := super().authenticate(request, username, password, **kwargs)):
            with suppress(throttle.ThrottledError):  # Guesses made at the same moment. The next is refused.
                throttle.count(request, limits)
        return user


def device_cookie(get_response: Handler) -> Handler:
    """Marks a browser that has logged in to an account. Only its own failures can then keep it out of that one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_login = request.method == "POST" and request.path in (reverse("login"), reverse("admin:login"))
        if is_login and request.session.modified and SESSION_KEY in request.session:
            response.set_signed_cookie(
                _DEVICE_COOKIE,
                secrets.token_urlsafe(),
                salt=request.user.get_username(),
                max_age=_DEVICE_COOKIE_AGE,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    return middleware


def _limits(request: HttpRequest, username: str) -> list[throttle.Limit]:
    seconds, unit = LOGIN_WINDOW_MINUTES * 60, f"failed logins in {LOGIN_WINDOW_MINUTES} minutes"
    if device := request.get_signed_cookie(_DEVICE_COOKIE, None, salt=username, max_age=_DEVICE_COOKIE_AGE):
        return [throttle.Limit(LOGIN_ATTEMPTS, seconds, f"{unit} from one browser", device)]
    return [
        *throttle.client_limits(request, LOGIN_ATTEMPTS, seconds, f"{unit} from one address to one account", username),
        *throttle.client_limits(request, LOGIN_ATTEMPTS_BY_CLIENT, seconds, f"{unit} from one address"),
        throttle.Limit(LOGIN_ATTEMPTS_BY_ACCOUNT, seconds, f"{unit} to one account", username),
    ]
