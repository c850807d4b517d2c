"""Reads the parameters that several pages share."""

import re

from django.core.exceptions import BadRequest
from django.http import HttpRequest


def page_number(value: str | None) -> int:
    if value and not re.fullmatch(r"[1-9][0-9]{0,8}", value):
        raise BadRequest("The page must be a number from 1 up.")
    return int(value or 1)


def choice_of(request: HttpRequest, choices: tuple[str, ...]) -> str | None:
    only = request.GET.get("only") or None
    if only and only not in choices:
        raise BadRequest(f"After only= comes one of: {', '.join(choices)}.")
    return only


def hides_bots(request: HttpRequest) -> bool:
    return request.GET.get("bots", "").lower() in ("hide", "0", "no", "false")
