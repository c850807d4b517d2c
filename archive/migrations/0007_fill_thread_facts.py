from collections import Counter
from datetime import UTC, datetime
from typing import Any

from django.db import migrations
from django.db.models import Count, F, OuterRef, Subquery

from archive.fold.keys import id_near, id_of


def stop_counting_descriptions(apps: Any, schema_editor: Any) -> None:
    descriptions = apps.get_model("archive", "Comment").objects.filter(kind="description")
    own = descriptions.filter(thread=OuterRef("id")).values("thread").annotate(count=Count("id")).values("count")
    threads = apps.get_model("archive", "Thread").objects.filter(id__in=descriptions.values("thread"))
    threads.update(comment_count=F("comment_count") - Subquery(own))


def note_endings(apps: Any, schema_editor: Any) -> None:
    events = apps.get_model("archive", "Event").objects
    last = events.filter(thread=OuterRef("id"), kind=OuterRef("state")).order_by("-at", "-key")
    ended = apps.get_model("archive", "Thread").objects.filter(state__in=("closed", "merged"))
    ended.update(ended=Subquery(last.values("created")[:1]))
    ended.exclude(ended=None).update(ended_only_day=Subquery(last.values("only_day")[:1]))


def note_what_landed(apps: Any, schema_editor: Any) -> None:
    threads, events = apps.get_model("archive", "Thread").objects, apps.get_model("archive", "Event").objects
    commits = apps.get_model("archive", "Commit").objects.values_list("repository_id", "closes").iterator()
    named = {(repository, number) for repository, numbers in commits for number in numbers}
    closer = events.filter(thread=OuterRef("id"), kind="closed").order_by("-at", "-key").values("author")[:1]
    closed = threads.filter(kind="pull", state="closed").annotate(closer=Subquery(closer)).filter(closer="asfgit")
    counts: Counter[tuple[int, str]] = Counter()
    for key, repository, number in list(closed.values_list("id", "repository_id", "number")):
        if (repository, number) in named:
            threads.filter(id=key).update(landed=True)
            counts[repository, "landed"] += 1
    _store(apps, "kinds", counts, {})


def note_sources(apps: Any, schema_editor: Any) -> None:
    counts: Counter[tuple[int, str]] = Counter()
    latest: dict[tuple[int, str], datetime] = {}
    apps.get_model("archive", "Mail").objects.filter(source__form="page").update(via="page")
    on_pages = apps.get_model("archive", "Sighting").objects.filter(source__form="page").values("item")
    for name, counted in (("Comment", {}), ("Event", {}), ("Commit", {"pushed": True}), ("Push", {})):
        rows = apps.get_model("archive", name).objects
        if name != "Event":  # All the events of a thread are one item.
            rows.filter(item__in=on_pages).update(via="mail page")
        rows.filter(source__form="page").update(via="page")
        in_repositories = rows.filter(repository__isnull=False, **counted)
        for repository, via, lists, at in in_repositories.values_list("repository_id", "via", "lists", "at").iterator():
            for source in (*via.split(), *lists):
                counts[repository, source] += 1
                latest[repository, source] = max(at, latest.get((repository, source), at))
    _store(apps, "sources", counts, latest)


def _store(apps: Any, name: str, counts: Counter[tuple[int, str]], latest: dict[tuple[int, str], datetime]) -> None:
    for (repository, label), count in counts.items():
        scope = id_of("tally", name, repository)
        apps.get_model("archive", "Tally").objects.create(
            id=id_near(scope, name, repository, label),
            scope=scope,
            label=label,
            count=count,
            latest=latest.get((repository, label), datetime.fromtimestamp(0, UTC)),
        )


class Migration(migrations.Migration):
    dependencies = [("archive", "0006_github_data")]

    operations = [
        migrations.RunPython(stop_counting_descriptions),
        migrations.RunPython(note_endings),
        migrations.RunPython(note_what_landed),
        migrations.RunPython(note_sources),
    ]
