from django.urls import re_path

from archive.parsers.github_names import REPO
from archive.reports import views

REPORT = r"report(?:\.(?P<format>md|json))?$"

urlpatterns = [
    re_path(rf"^projects/(?P<name>[^/]+)/{REPORT}", views.of_project),
    re_path(rf"^(?P<repo>{REPO})/{REPORT}", views.of_repository),
]
