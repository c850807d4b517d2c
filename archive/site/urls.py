from importlib import import_module

from django.contrib import admin
from django.urls import include, path

from archive.web.api.routes import urlpatterns as api_urls
from archive.web.views import accounts, removal

admin.autodiscover()
for name in ("aliases", "imports", "lists", "origins", "people", "removals", "repositories"):
    import_module(f"archive.web.admin.{name}")  # Each registers its models.

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/", include(api_urls)),
    path("login", accounts.log_in, name="login"),
    path("logout", accounts.log_out, name="logout"),
    path("password", accounts.change_password, name="password"),
    path("remove", removal.remove, name="remove"),
    path("undo-removal", removal.undo, name="undo-removal"),
    path("", include("archive.web.urls")),
    path("", include("archive.reports.urls")),
]

handler400 = "archive.web.errors.bad_request"
handler404 = "archive.web.errors.not_found"
handler500 = "archive.web.errors.server_error"
