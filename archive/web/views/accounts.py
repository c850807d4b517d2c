"""Logging in and out, and passwords. Django's views do the work."""

from django.contrib.auth import views
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse, reverse_lazy
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.utils.text import format_lazy

from archive.web import errors

log_in = views.LoginView.as_view(template_name="archive/login.html")
log_out = views.LogoutView.as_view()
change_password = views.PasswordChangeView.as_view(
    template_name="archive/password.html", success_url=format_lazy("{}?changed", reverse_lazy("password"))
)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Logging in or out in one tab changes the token that the forms in every other tab carry."""
    wanted = request.POST.get("next", "")
    following = wanted if url_has_allowed_host_and_scheme(wanted, {request.get_host()}) else reverse("home")
    is_known = request.user.is_authenticated
    if request.path in (reverse("login"), reverse("admin:login")):
        again = f"{request.path}?{urlencode({'next': following, 'again': '1'})}"
        return HttpResponseRedirect(following if is_known else again)
    if request.path in (reverse("logout"), reverse("admin:logout")):
        return render(request, "archive/logout.html") if is_known else HttpResponseRedirect(following)
    return errors.refusal(
        request, 403, "That form was open for too long, and nothing was changed. Reload it and try again."
    )
