from django.urls import path

from archive.reports import views
from archive.web import converters  # noqa: F401

urlpatterns = [
    path("projects/<str:name>/report", views.of_project, name="project-report"),
    path("projects/<str:name>/report.<report_format:format>", views.of_project, name="project-report-data"),
    path("<repo:repo>/report", views.of_repository, name="repository-report"),
    path("<repo:repo>/report.<report_format:format>", views.of_repository, name="repository-report-data"),
]
