"""The lists that are kept in step with Pony Mail, and the projects that they make up."""

from fnmatch import fnmatch

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import urlencode

from archive.jobs import tasks
from archive.models import (
    GoneMail,
    ProjectMember,
    SyncedList,
    SyncedMonth,
)
from archive.queries import status
from archive.web.admin.base import Decision, Log, TabularInline, link
from archive.web.admin.synced import SyncedAdmin


class SyncedMonthInline(TabularInline):
    model = SyncedMonth
    readonly_fields = ["month", "count", "withheld", "is_proven", "checked"]
    exclude = ["shown"]
    ordering = ["-month"]
    max_num = 0
    verbose_name_plural = "complete months (delete one to have it fetched again)"


@admin.register(SyncedList)
class SyncedListAdmin(SyncedAdmin):
    list_display = ["address", "since", "last_synced", "last_error", "is_paused"]
    readonly_fields = ["last_synced", "last_error"]
    inlines = [SyncedMonthInline]
    search_fields = ["address"]
    ordering = ["address"]
    actions = ["check_again"]

    @admin.action(description="Check again for mail that the server has hidden", permissions=["change"])
    def check_again(self, request: HttpRequest, queryset: QuerySet[SyncedList]) -> HttpResponse:
        for synced in SyncedList.objects.exclude(months=None):
            if any(fnmatch(synced.address, chosen.address) for chosen in queryset):
                tasks.start(tasks.check_a_list_again, synced.address)
        return HttpResponseRedirect(reverse("admin:index"))


@admin.register(GoneMail)
class GoneMailAdmin(Log):
    list_display = ["item", "synced_list", "month", "remove"]
    list_display_links = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[GoneMail]:
        return status.gone_and_still_shown()

    def item(self, row: GoneMail) -> str:
        return link(row.address, row.address)

    @admin.display(description="")
    def remove(self, row: GoneMail) -> str:
        return link(f"{reverse('remove')}?{urlencode({'target': row.address})}", "Remove it here too")


@admin.register(ProjectMember)
class ProjectMemberAdmin(Decision):
    list_display = ["member", "project"]
    search_fields = ["member", "project"]
