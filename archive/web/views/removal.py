"""For staff: what removing an item would take away, the removal, and its undoing."""

from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from archive.jobs import tasks
from archive.models import Redaction, UnfinishedPurge
from archive.moderation import quotations, redaction, targets
from archive.operations.changing import changing
from archive.web import errors
from archive.web.forms import RemovalTargetForm
from archive.web.lookups import or_404


@require_http_methods(["GET", "HEAD", "POST"])
@permission_required("archive.add_redaction")
def remove(request: HttpRequest) -> HttpResponse:
    target = RemovalTargetForm.read(request.GET)["target"]
    try:
        items = targets.find(target)
        if request.method != "POST":
            context = {"going": quotations.all_that_goes(items), "quoting": quotations.still_quoting(items)}
            return render(request, "archive/remove.html", context | {"back": items[0].get_absolute_url()})
        erase, reason = "erase" in request.POST, request.POST.get("reason", "").replace("\0", "")
        with changing(then=tasks.catch_up_or_hand_over):
            removal = redaction.remove(items, target, request.user.get_username(), reason, erase=erase)
    except ValidationError as error:
        return errors.refusal(request, 400, " ".join(error.messages))
    indexed = not UnfinishedPurge.objects.exists()
    return render(request, "archive/removed.html", {"removal": removal, "erased": erase, "indexed": indexed})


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
