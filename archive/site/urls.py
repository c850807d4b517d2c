from importlib import import_module

from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from archive.web.api.routes import urlpatterns as api_urls

admin.autodiscover()
import_module("archive.web.admin")  # It registers the archive's models.

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/", include(api_urls)),
    path("login", LoginView.as_view(template_name="archive/login.html"), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("", include("archive.web.urls")),
]

handler400 = "archive.web.errors.bad_request"
handler404 = "archive.web.errors.not_found"
handler500 = "archive.web.errors.server_error"
