"""Groups and permissions for a backup. They go by name, since each database numbers its permissions itself."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import Group, Permission, User
from django.db.models import QuerySet


def grants() -> Iterator[dict[str, Any]]:
    for group in Group.objects.order_by("name"):
        yield {"group": group.name, "permissions": _names(group.permissions.all())}
    for user in User.objects.order_by("username"):
        groups = sorted(user.groups.values_list("name", flat=True))
        yield {"user": user.username, "groups": groups, "permissions": _names(user.user_permissions.all())}


def grant(row: dict[str, Any]) -> None:
    """One of `grants`, in their order. A permission that no longer exists is passed over."""
    permissions = [one for one in Permission.objects.select_related("content_type") if _name(one) in row["permissions"]]
    if "group" in row:
        Group.objects.get_or_create(name=row["group"])[0].permissions.add(*permissions)
    elif user := User.objects.filter(username=row["user"]).first():
        user.groups.add(*Group.objects.filter(name__in=row["groups"]))
        user.user_permissions.add(*permissions)


def _names(permissions: QuerySet[Permission]) -> list[str]:
    return sorted(map(_name, permissions.select_related("content_type")))


def _name(permission: Permission) -> str:
    return f"{permission.content_type.app_label}.{permission.codename}"
