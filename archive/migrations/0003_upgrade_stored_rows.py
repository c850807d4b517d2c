from datetime import UTC, datetime
from typing import Any

from django.db import migrations
from django.db.models import Count, Exists, F, OuterRef
from django.db.models.functions import TruncMonth

from archive.fold.keys import comment_id, id_of, mail_id


def count_only_what_a_month_lists(apps: Any, schema_editor: Any) -> None:
    """Descriptions, and pushes that only moved a branch, are not on a month's page."""
    tallies = apps.get_model("archive", "Tally").objects
    for unlisted in (
        apps.get_model("archive", "Comment").objects.filter(kind="description"),
        apps.get_model("archive", "Push").objects.filter(action="updated", forced=False),
    ):
        dated = unlisted.exclude(at=datetime.fromtimestamp(0, UTC))
        for repository, month, count in dated.values_list("repository_id", TruncMonth("at")).annotate(Count("id")):
            tally = tallies.filter(scope=id_of("tally", "month", repository), label=f"{month:%Y-%m}")
            tally.update(count=F("count") - count)
            tally.filter(count__lte=0).delete()


def sight_lone_headings(apps: Any, schema_editor: Any) -> None:
    """An original that gave only a thread's title had no sighting."""
    sighting, thread, reading = (apps.get_model("archive", name) for name in ("Sighting", "Thread", "Reading"))
    unsighted = reading.objects.filter(~Exists(sighting.objects.filter(source_id=OuterRef("source_id"))))
    for source, key in list(unsighted.exclude(thread=None).values_list("source_id", "thread")):
        for repository, number in thread.objects.filter(id=key).values_list("repository_id", "number"):
            sighting.objects.create(item=key, source_id=source, loose=False, repository=repository, number=number)


def tie_redactions_to_sources(apps: Any, schema_editor: Any) -> None:
    """They knew an item without an anchor only by its words, which this version may decode differently."""
    aliases = dict(apps.get_model("archive", "Alias").objects.values_list("old", "new"))
    withheld = apps.get_model("archive", "Withheld").objects.filter(redacted=True, source__form="mail")
    for redaction in apps.get_model("archive", "Redaction").objects.filter(kind__in=("comment", "mail")):
        repo = aliases.get(redaction.repo.lower(), redaction.repo)
        if redaction.kind == "mail":
            items = [mail_id(key) for key in redaction.keys]
        else:
            items = [comment_id(repo, redaction.number, key) for key in redaction.keys if key.startswith("comment-")]
        redaction.sources = sorted(set(withheld.filter(item__in=items).values_list("source_id", flat=True)))
        redaction.save()


class Migration(migrations.Migration):
    dependencies = [("archive", "0002_resumable_rebuild")]

    operations = [
        migrations.RunPython(count_only_what_a_month_lists),
        migrations.RunPython(sight_lone_headings),
        migrations.RunPython(tie_redactions_to_sources),
    ]
