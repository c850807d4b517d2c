"""Logging in and out, and passwords. Django's views do the work."""

from typing import Any

from django.contrib.auth import views
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.utils.text import format_lazy

from archive.web import errors

log_in = views.LoginView.as_view(template_name="archive/login.html")
change_password = views.PasswordChangeView.as_view(
    template_name="archive/password.html", success_url=format_lazy("{}?changed", reverse_lazy("password"))
)


class LogoutView(views.LogoutView):
    """A link must not log anyone out, so a GET only asks."""

    http_method_names = ["get", "head", "post", "options"]
    template_name = "archive/logout.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request, *args, **kwargs) if request.user.is_authenticated else redirect("home")


log_out = LogoutView.as_view()


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Logging in or out in one tab changes the token that the forms in every other tab carry."""
    wanted = request.POST.get("next", "")
    following = wanted if url_has_allowed_host_and_scheme(wanted, {request.get_host()}) else reverse("home")
    is_known = request.user.is_authenticated
    if request.path in (reverse("login"), reverse("admin:login")):
        again = f"{request.path}?{urlencode({'next': following, 'again': '1'})}"
        return HttpResponseRedirect(following if is_known else again)
    if request.path in (reverse("logout"), reverse("admin:logout")):
        return (
            render(request, "archive/logout.html", {"is_stale": True}) if is_known else HttpResponseRedirect(following)
        )
    return errors.refusal(
        request, 403, "That form was open for too long, and nothing was changed. Reload it and try again."
    )
