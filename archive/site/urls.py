from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from archive.api.routes import urlpatterns as api_urls

admin.autodiscover()

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/", include(api_urls)),
    path("login", LoginView.as_view(template_name="archive/login.html"), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("", include("archive.urls")),
]

handler400 = "archive.views.errors.bad_request"
handler404 = "archive.views.errors.not_found"
handler500 = "archive.views.errors.server_error"
