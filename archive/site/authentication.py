from functools import partial
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest

from archive.web import throttle

LOGIN_ATTEMPTS = 10
LOGIN_WINDOW_MINUTES = 15


class ThrottledBackend(ModelBackend):
    """Limits each client's wrong passwords, on the site's login page and the admin's alike."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> User | None:
        if request is None:
            return super().authenticate(request, username, password, **kwargs)
        failures = partial(throttle.wait_for, request, "login", LOGIN_ATTEMPTS, LOGIN_WINDOW_MINUTES * 60)
        if wait := failures(counted=False):
            limit = f"{LOGIN_ATTEMPTS} failed logins in {LOGIN_WINDOW_MINUTES} minutes"
            raise throttle.ThrottledError(f"That is over the limit of {limit}.", wait)
        if not (user := super().authenticate(request, username, password, **kwargs)):
            failures(counted=True)
        return user
