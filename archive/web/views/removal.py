"""For staff: what removing an item would take away, the removal, and its undoing."""

from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from archive.jobs import tasks
from archive.models import Redaction, Repository, Thread, UnfinishedPurge
from archive.moderation import quotations, redaction, targets
from archive.operations.changing import changing
from archive.queries import identifiers
from archive.web import errors
from archive.web.forms import RemovalTargetForm
from archive.web.lookups import or_404

_LAST_REMOVAL = "last_removal"


@require_http_methods(["GET", "HEAD", "POST"])
@permission_required("archive.add_redaction")
def remove(request: HttpRequest) -> HttpResponse:
    """Asks first. Once the target is removed, the same address says so."""
    target = RemovalTargetForm.read(request.GET)["target"]
    try:
        hidden = targets.existing(target)
        items = targets.still_visible(target, hidden)
        if request.method == "POST":
            _remove(request, target, items, hidden)
            return redirect(request.get_full_path())
    except ValidationError as error:
        return errors.refusal(request, 400, " ".join(error.messages))
    if not items:
        return _removed(request, hidden)
    context = {"going": quotations.all_that_goes(items), "quoting": quotations.still_quoting(items)}
    return render(request, "archive/remove.html", context | {"back": items[0].get_absolute_url()})


@require_POST
@permission_required("archive.delete_redaction")
def undo(request: HttpRequest) -> HttpResponse:
    """Of every redaction that one removal made."""
    ids = [one for one in request.POST.getlist("redaction") if one.isascii() and one.isdigit() and len(one) < 19]
    redactions = or_404(list(Redaction.objects.filter(id__in=ids, purged=False).order_by("id")) or None)
    with changing(then=tasks.catch_up_or_hand_over):
        for hidden in redactions:
            redaction.unhide(hidden)
    return redirect(redactions[0].address)


def _remove(request: HttpRequest, target: str, items: list[identifiers.Target], hidden: list[Redaction]) -> None:
    erase, reason = "erase" in request.POST, request.POST.get("reason", "").replace("\0", "")
    # The form may be sent again, and then may ask to erase what it only hid before.
    to_erase = [one for one in hidden if erase and not items and not one.purged]
    if not (items or to_erase):
        return
    with changing(then=tasks.catch_up_or_hand_over):
        removal = redaction.remove(items, target, request.user.get_username(), reason, erase=erase, hidden=to_erase)
    # Where the text still is cannot be worked out again once it is gone. The text itself must not be in a session.
    request.session[_LAST_REMOVAL] = {
        "redaction": removal.redactions[-1].id,
        "quoting": [item.id for item in removal.quoting],
        "leftovers": removal.leftovers,
    }


def _removed(request: HttpRequest, redactions: list[Redaction]) -> HttpResponse:
    last = request.session.get(_LAST_REMOVAL, {})
    if last.get("redaction") not in {hidden.id for hidden in redactions}:
        last = {}
    context = {
        "redactions": redactions,
        "erased": all(hidden.purged for hidden in redactions),
        "indexed": not UnfinishedPurge.objects.exists(),
        "may_undo": request.user.has_perm("archive.delete_redaction"),
        "quoting": quotations.with_ids(last.get("quoting", [])),
        "leftovers": last.get("leftovers", []),
        "back": _place_of(redactions[0]),
    }
    return render(request, "archive/removed.html", context)


def _place_of(hidden: Redaction) -> Thread | Repository | None:
    """The nearest page that is left."""
    repository = Repository.objects.named(hidden.repo)
    thread = repository.threads.filter(number=hidden.number).first() if repository and hidden.number else None
    return thread or repository
