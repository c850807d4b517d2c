"""The tables of a new archive. One that exists already goes through the migrations that this replaces."""

import archive.models.fields
import datetime
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [
        ("archive", "0001_initial"),
        ("archive", "0002_resumable_rebuild"),
        ("archive", "0003_upgrade_stored_rows"),
        ("archive", "0004_meaning"),
        ("archive", "0005_trust"),
        ("archive", "0006_github_data"),
        ("archive", "0007_fill_thread_facts"),
        ("archive", "0008_projects_people_and_jobs"),
        ("archive", "0009_mend_sync_records"),
        ("archive", "0010_proven_months_and_hidden_mail"),
        ("archive", "0011_origins"),
        ("archive", "0012_job_paths"),
        ("archive", "0013_plain_names"),
        ("archive", "0014_mailing_lists"),
    ]

    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Origin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("list", "list"), ("repository", "repository"), ("input", "input")], max_length=10
                    ),
                ),
                (
                    "evidence",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("name", "it has the name of an Apache project's public list"),
                            ("gitbox", "GitBox mails of it, and not to a private list"),
                            ("backup", "a backup says that it is public"),
                            ("page", "a saved page says that it is public"),
                            ("fetch", "it was fetched without a login"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "private_sign",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("name", "it has the name of a private list"),
                            ("backup", "a backup says that it is private"),
                            ("page", "a saved page says that it is private"),
                            ("fetch", "it was fetched with a login"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "imported_as",
                    models.CharField(
                        blank=True,
                        choices=[("public", "Public"), ("held", "Held"), ("private", "Private")],
                        max_length=10,
                    ),
                ),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[("public", "Public"), ("held", "Held"), ("private", "Private")],
                        max_length=10,
                    ),
                ),
                ("decided_by", models.TextField(blank=True)),
                ("sign_overruled", models.BooleanField(default=False)),
                ("shown_before", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[("public", "Public"), ("held", "Held"), ("private", "Private")],
                        db_index=True,
                        default="held",
                        max_length=10,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Repository",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", models.TextField()),
            ],
            options={
                "verbose_name_plural": "repositories",
            },
        ),
        migrations.CreateModel(
            name="CommentListing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("thread", models.BigIntegerField(db_index=True)),
                ("anchor_start", models.TextField()),
                ("at", models.DateTimeField()),
                ("ids", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="CacheVersion",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("second", models.BigIntegerField()),
                ("salt", models.BigIntegerField()),
            ],
            options={
                "db_table": "archive_version",
            },
        ),
        migrations.CreateModel(
            name="Outbox",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("comment", "Comment"),
                            ("commit", "Commit"),
                            ("mail", "Mail"),
                            ("head", "a thread without its comments"),
                            ("thread", "a thread with its comments"),
                            ("everything", "Everything"),
                        ],
                        max_length=10,
                    ),
                ),
                ("key", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="IndexState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("engine", models.TextField()),
                ("name", models.TextField()),
                ("schema_version", models.PositiveIntegerField()),
                ("shows_removed", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredCount",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                (
                    "latest",
                    models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc)),
                ),
                ("scope", models.BigIntegerField()),
                ("label", models.TextField()),
            ],
            options={
                "db_table": "archive_tally",
                "indexes": [models.Index(fields=["scope", "count"], name="tally_by_scope")],
            },
        ),
        migrations.CreateModel(
            name="MailingList",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                (
                    "latest",
                    models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc)),
                ),
                ("address", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="MeaningState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.TextField()),
                ("digest", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.BigIntegerField(unique=True)),
                ("conversation", models.BigIntegerField()),
                ("vector", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="PendingEmbedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Thread"), (2, "Commit"), (3, "Mail"), (4, "Comment")]
                    ),
                ),
                ("key", models.BigIntegerField(db_index=True)),
            ],
            options={
                "db_table": "archive_unembedded",
                "indexes": [models.Index(fields=["kind", "id"], name="unembedded_in_order")],
            },
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "old",
                    models.CharField(
                        max_length=140,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_-]{0,38}/(?!\\.{1,2}(?![A-Za-z0-9_.-]))[A-Za-z0-9_.-]{1,100}\\Z",
                                "Expected OWNER/NAME, such as apache/tvm.",
                            )
                        ],
                    ),
                ),
                (
                    "new",
                    models.CharField(
                        max_length=140,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9][A-Za-z0-9_-]{0,38}/(?!\\.{1,2}(?![A-Za-z0-9_.-]))[A-Za-z0-9_.-]{1,100}\\Z",
                                "Expected OWNER/NAME, such as apache/tvm.",
                            )
                        ],
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "aliases",
            },
        ),
        migrations.CreateModel(
            name="BotRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "login",
                    models.CharField(
                        help_text="A GitHub login, or a mail's sender as shown.", max_length=200, unique=True
                    ),
                ),
                ("is_bot", models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name="Redaction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("target", models.TextField(help_text="An address on this site, a GitHub URL or a Message-ID.")),
                ("address", models.TextField(editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[("thread", "Thread"), ("comment", "Comment"), ("commit", "Commit"), ("mail", "Mail")],
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("repo", models.TextField(blank=True, editable=False)),
                ("other_names", models.JSONField(editable=False, null=True)),
                ("number", models.PositiveIntegerField(editable=False, null=True)),
                ("keys", models.JSONField(default=list, editable=False)),
                ("fingerprints", models.JSONField(default=list, editable=False)),
                ("proofs", models.JSONField(default=list, editable=False)),
                ("sources", models.JSONField(default=list, editable=False)),
                ("purged", models.BooleanField(default=False, help_text="Also erase the text. This cannot be undone.")),
                ("reason", models.TextField(blank=True)),
                ("who", models.TextField(editable=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="UnfinishedPurge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("target", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="DisownedMail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("message_id", models.CharField(max_length=500, unique=True, verbose_name="Message-ID")),
                ("reason", models.TextField(blank=True)),
                ("who", models.TextField(editable=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="ProjectMember",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "member",
                    models.CharField(
                        help_text="Such as apache/maven-site or dev@maven.apache.org.",
                        max_length=254,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A(?:[A-Za-z0-9][A-Za-z0-9_-]{0,38}/(?!\\.{1,2}(?![A-Za-z0-9_.-]))[A-Za-z0-9_.-]{1,100}|[\\w.+-]{1,64}@[\\w-]{1,63}(?:\\.[\\w-]{1,63}){1,6})\\Z",
                                "Expected OWNER/NAME or a list's address.",
                            )
                        ],
                        verbose_name="repository or list",
                    ),
                ),
                ("project", models.SlugField(help_text="A new name makes a new project.", max_length=100)),
            ],
            options={
                "verbose_name": "project correction",
            },
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
            ],
            options={
                "verbose_name_plural": "people",
            },
        ),
        migrations.CreateModel(
            name="ImportRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("inputs", models.TextField()),
                ("started", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished", models.DateTimeField(null=True)),
                ("read", models.PositiveIntegerField(default=0)),
                ("new", models.PositiveIntegerField(default=0)),
                ("duplicate", models.PositiveIntegerField(default=0)),
                ("set_aside", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="RebuildProgress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("parser_version", models.PositiveSmallIntegerField()),
                ("done", models.BigIntegerField(default=0)),
                ("last", models.BigIntegerField()),
                ("repositories", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="SyncedList",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "address",
                    models.CharField(
                        help_text="Such as dev@ant.apache.org, or *@ant.apache.org for every public list there, now and later.",
                        max_length=254,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A(?:[\\w.+-]{1,64}@[\\w-]{1,63}(?:\\.[\\w-]{1,63}){1,6}|\\*@[\\w-]{1,63}(?:\\.[\\w-]{1,63}){1,6})\\Z",
                                "Expected an address such as dev@ant.apache.org.",
                            )
                        ],
                    ),
                ),
                (
                    "base_url",
                    models.CharField(
                        default="https://lists.apache.org",
                        max_length=500,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\Ahttps?://\\S+\\Z", "Expected an http or https address."
                            )
                        ],
                        verbose_name="server",
                    ),
                ),
                (
                    "since",
                    models.CharField(
                        blank=True,
                        help_text="The first month to fetch, as YYYY-MM. Empty for all.",
                        max_length=7,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[12][0-9]{3}-(?:0[1-9]|1[0-2])\\Z", "Expected a month such as 2020-06."
                            )
                        ],
                    ),
                ),
                (
                    "allow_private",
                    models.BooleanField(
                        default=False,
                        help_text="Log in, and show private mail. On *@domain it holds for every list there. While the archive shows anything private, the whole site needs a login.",
                    ),
                ),
                ("found_with_login", models.BooleanField(default=False, editable=False)),
                (
                    "is_paused",
                    models.BooleanField(
                        default=False, help_text="Leave it out, even if * would find it.", verbose_name="paused"
                    ),
                ),
                ("last_synced", models.DateTimeField(editable=False, null=True)),
                ("last_error", models.TextField(blank=True, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="HiddenMail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.UUIDField(unique=True)),
                ("fingerprint", models.CharField(db_index=True, max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="JobProgress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("line", models.TextField(blank=True)),
                ("done", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="StoredOriginal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.UUIDField(unique=True)),
                (
                    "form",
                    models.CharField(
                        choices=[("mail", "mail"), ("page", "page"), ("backup", "backup"), ("remnant", "remnant")],
                        max_length=10,
                    ),
                ),
                ("name", models.TextField()),
                ("repo_hint", models.TextField(blank=True)),
                ("list_hint", models.TextField(blank=True)),
                ("arrived", models.DateTimeField(null=True)),
                ("packed", models.BinaryField()),
                ("completes", models.UUIDField(null=True)),
                (
                    "held_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="held",
                        to="archive.origin",
                    ),
                ),
            ],
            options={
                "db_table": "archive_source",
                "indexes": [
                    models.Index(
                        condition=models.Q(("completes__isnull", False)), fields=["completes"], name="source_by_page"
                    ),
                    models.Index(
                        condition=models.Q(("held_by__isnull", False)), fields=["held_by"], name="source_held"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Thread",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("author", models.TextField(null=True)),
                ("bot", models.BooleanField(default=False)),
                ("created", models.DateTimeField(null=True)),
                ("only_day", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ("lists", models.JSONField(default=list)),
                (
                    "repository",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="threads",
                        to="archive.repository",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("pull", "pull request"), ("issue", "issue"), ("discussion", "discussion")],
                        max_length=10,
                    ),
                ),
                ("title", models.TextField(null=True)),
                ("title_rank", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("closed", "Closed"), ("merged", "Merged"), ("unknown", "Unknown")],
                        default="unknown",
                        max_length=10,
                    ),
                ),
                ("comment_count", models.PositiveIntegerField(default=0)),
                ("ended", models.DateTimeField(null=True)),
                ("ended_only_day", models.BooleanField(default=False)),
                ("landed", models.BooleanField(default=False)),
                ("labels", models.JSONField(default=list)),
                ("labels_rank", models.TextField(blank=True, default="")),
                ("hashes", models.JSONField(default=list)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["repository", "number", "kind", "state"], name="thread_in_order"),
                    models.Index(fields=["number"], name="thread_by_number"),
                    models.Index(fields=["repository", "at"], name="thread_by_activity"),
                    models.Index(fields=["repository", "comment_count"], name="thread_by_length"),
                    models.Index(fields=["at"], name="thread_by_time"),
                    models.Index(fields=["repository", "created"], name="thread_by_opening"),
                    models.Index(fields=["repository", "ended"], name="thread_by_ending"),
                    models.Index(
                        django.db.models.functions.text.Lower("author"), models.F("at"), name="thread_by_author"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ListEntry",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                (
                    "latest",
                    models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc)),
                ),
                (
                    "mailing_list",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="archive.mailinglist",
                    ),
                ),
                ("month", models.CharField(blank=True, max_length=7)),
                ("conversation_id", models.BigIntegerField()),
            ],
            options={
                "indexes": [models.Index(fields=["mailing_list", "month", "latest"], name="list_entry_by_time")],
            },
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="identities", to="archive.person"
                    ),
                ),
                ("value", models.CharField(max_length=254, unique=True, verbose_name="login, name or address")),
            ],
            options={
                "verbose_name_plural": "identities",
            },
        ),
        migrations.CreateModel(
            name="SyncedMonth",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "synced_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="months", to="archive.syncedlist"
                    ),
                ),
                ("month", models.CharField(max_length=7)),
                ("count", models.PositiveIntegerField()),
                (
                    "withheld",
                    models.PositiveIntegerField(default=0, help_text="Counted by the server, but never sent."),
                ),
                ("is_proven", models.BooleanField(default=False, verbose_name="proven whole")),
                ("checked", models.DateTimeField(null=True)),
                ("shown", models.PositiveIntegerField(null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("synced_list", "month"), name="one_row_a_month")],
            },
        ),
        migrations.CreateModel(
            name="GoneMail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "synced_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="gone", to="archive.syncedlist"
                    ),
                ),
                ("month", models.CharField(max_length=7)),
                ("address", models.TextField()),
            ],
            options={
                "verbose_name": "mail gone from the server",
                "verbose_name_plural": "mail gone from the server",
            },
        ),
        migrations.CreateModel(
            name="FiledPage",
            fields=[],
            options={
                "proxy": True,
            },
            bases=("archive.storedoriginal",),
        ),
        migrations.CreateModel(
            name="Commit",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("author", models.TextField(null=True)),
                ("bot", models.BooleanField(default=False)),
                ("created", models.DateTimeField(null=True)),
                ("only_day", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ("lists", models.JSONField(default=list)),
                ("item", models.BigIntegerField(db_index=True)),
                ("key", models.TextField()),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.storedoriginal",
                    ),
                ),
                ("earlier_repo", models.TextField(blank=True, db_column="origin")),
                ("via", models.TextField(default="mail")),
                (
                    "repository",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="commits",
                        to="archive.repository",
                    ),
                ),
                ("sha", archive.models.fields.BytewiseField()),
                ("pusher", models.TextField(null=True)),
                ("sender", models.TextField(null=True)),
                ("pushed", models.BooleanField(default=True)),
                ("truncated", models.BooleanField(default=False)),
                ("branches", models.JSONField(default=list)),
                ("closes", models.JSONField(default=list)),
                ("proposed_in", models.JSONField(default=list)),
                ("subject", models.TextField(blank=True)),
                ("message", models.TextField(blank=True)),
                ("paths", models.JSONField(default=list)),
                ("files", models.JSONField(default=list)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["repository", "at"], name="commit_by_repository"),
                    models.Index(fields=["sha"], name="commit_by_hash"),
                    models.Index(
                        django.db.models.functions.text.Lower("author"), models.F("at"), name="commit_by_author"
                    ),
                    models.Index(fields=["sender"], name="commit_by_address"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Push",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("author", models.TextField(null=True)),
                ("bot", models.BooleanField(default=False)),
                ("created", models.DateTimeField(null=True)),
                ("only_day", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ("lists", models.JSONField(default=list)),
                ("item", models.BigIntegerField(db_index=True)),
                ("key", models.TextField()),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.storedoriginal",
                    ),
                ),
                ("earlier_repo", models.TextField(blank=True, db_column="origin")),
                ("via", models.TextField(default="mail")),
                (
                    "repository",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="pushes",
                        to="archive.repository",
                    ),
                ),
                ("ref_type", models.TextField()),
                ("ref", models.TextField()),
                ("action", models.CharField(max_length=10)),
                ("old", models.TextField(null=True)),
                ("new", models.TextField(null=True)),
                ("forced", models.BooleanField(default=False)),
                ("added", models.JSONField(default=list)),
                ("dropped", models.JSONField(default=list)),
                ("note", models.TextField(blank=True)),
            ],
            options={
                "verbose_name_plural": "pushes",
                "indexes": [models.Index(fields=["repository", "at"], name="push_by_repository")],
            },
        ),
        migrations.CreateModel(
            name="ParseRecord",
            fields=[
                (
                    "source",
                    models.OneToOneField(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="reading",
                        serialize=False,
                        to="archive.storedoriginal",
                    ),
                ),
                ("parser_version", models.PositiveSmallIntegerField()),
                ("message", models.BigIntegerField(db_index=True, null=True)),
                ("thread", models.BigIntegerField(null=True)),
            ],
            options={
                "db_table": "archive_reading",
            },
        ),
        migrations.CreateModel(
            name="ItemSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.BigIntegerField(db_index=True)),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.storedoriginal",
                    ),
                ),
                ("text_hash", models.BigIntegerField(db_column="likeness", null=True)),
                ("loose", models.BooleanField()),
                ("repository", models.BigIntegerField(null=True)),
                ("number", models.PositiveIntegerField(null=True)),
            ],
            options={
                "db_table": "archive_sighting",
                "indexes": [
                    models.Index(fields=["text_hash", "loose"], name="sighting_by_likeness"),
                    models.Index(fields=["source"], name="sighting_by_source"),
                    models.Index(fields=["repository", "number"], name="sighting_by_thread"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Withheld",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.BigIntegerField(db_index=True)),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="withheld",
                        to="archive.storedoriginal",
                    ),
                ),
                ("redacted", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="SetAsideInput",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("reason", models.TextField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "source",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="archive.storedoriginal",
                    ),
                ),
            ],
            options={
                "verbose_name": "input set aside",
                "verbose_name_plural": "inputs set aside",
            },
        ),
        migrations.CreateModel(
            name="SourceOrigin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="origins",
                        to="archive.storedoriginal",
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="sources",
                        to="archive.origin",
                    ),
                ),
                ("suffices", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "repository",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.repository",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.thread",
                    ),
                ),
                ("name", models.TextField()),
                ("folded", models.TextField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="PullRequest",
            fields=[],
            options={
                "proxy": True,
            },
            bases=("archive.thread",),
        ),
        migrations.CreateModel(
            name="Issue",
            fields=[],
            options={
                "proxy": True,
            },
            bases=("archive.thread",),
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("author", models.TextField(null=True)),
                ("bot", models.BooleanField(default=False)),
                ("created", models.DateTimeField(null=True)),
                ("only_day", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ("lists", models.JSONField(default=list)),
                ("item", models.BigIntegerField(db_index=True)),
                ("key", models.TextField()),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.storedoriginal",
                    ),
                ),
                ("earlier_repo", models.TextField(blank=True, db_column="origin")),
                ("via", models.TextField(default="mail")),
                (
                    "repository",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.repository",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="%(class)ss",
                        to="archive.thread",
                    ),
                ),
                ("known_as", models.JSONField(default=list)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("description", "Description"),
                            ("comment", "Comment"),
                            ("review_comment", "Review"),
                            ("review", "Summary"),
                        ],
                        max_length=20,
                    ),
                ),
                ("anchor", models.TextField(null=True)),
                ("edited", models.BooleanField(default=False)),
                ("deleted", models.BooleanField(default=False)),
                ("truncated", models.BooleanField(default=False)),
                ("path", models.TextField(null=True)),
                ("body", models.TextField(blank=True)),
                ("hunk", models.TextField(null=True)),
                ("earlier", models.JSONField(default=list)),
                ("line", models.PositiveIntegerField(null=True)),
                ("start_line", models.PositiveIntegerField(null=True)),
                ("review_thread", models.TextField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["thread", "at", "kind", "bot", "author"], name="comment_in_thread"),
                    models.Index(fields=["repository", "at"], name="comment_by_repository"),
                    models.Index(
                        django.db.models.functions.text.Lower("author"), models.F("at"), name="comment_by_author"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("author", models.TextField(null=True)),
                ("bot", models.BooleanField(default=False)),
                ("created", models.DateTimeField(null=True)),
                ("only_day", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ("lists", models.JSONField(default=list)),
                ("item", models.BigIntegerField(db_index=True)),
                ("key", models.TextField()),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.storedoriginal",
                    ),
                ),
                ("earlier_repo", models.TextField(blank=True, db_column="origin")),
                ("via", models.TextField(default="mail")),
                (
                    "repository",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.repository",
                    ),
                ),
                (
                    "thread",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="%(class)ss",
                        to="archive.thread",
                    ),
                ),
                ("known_as", models.JSONField(default=list)),
                ("kind", models.CharField(max_length=20)),
                ("detail", models.TextField(blank=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["thread", "at"], name="event_by_thread"),
                    models.Index(fields=["repository", "at"], name="event_by_repository"),
                    models.Index(
                        django.db.models.functions.text.Lower("author"), models.F("at"), name="event_by_author"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="MailThread",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("author", models.TextField(null=True)),
                ("bot", models.BooleanField(default=False)),
                ("created", models.DateTimeField(null=True)),
                ("only_day", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ("lists", models.JSONField(default=list)),
                ("key", models.TextField()),
                ("subject", models.TextField(blank=True)),
                ("mail_count", models.PositiveIntegerField()),
                ("ticket", models.CharField(db_index=True, max_length=50, null=True)),
                (
                    "about",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="replies",
                        to="archive.thread",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["about"], name="mail_thread_by_subject"),
                    models.Index(fields=["at"], name="mail_thread_by_time"),
                ],
            },
        ),
        migrations.CreateModel(
            name="FileActivity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.BigIntegerField(db_index=True)),
                (
                    "repository",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.repository",
                    ),
                ),
                ("path", archive.models.fields.BytewiseField()),
                ("at", models.DateTimeField()),
                (
                    "comment",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.comment",
                    ),
                ),
                (
                    "commit",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.commit",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["repository", "path", "at"], name="touch_by_path")],
            },
        ),
        migrations.CreateModel(
            name="Mail",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("author", models.TextField(null=True)),
                ("bot", models.BooleanField(default=False)),
                ("created", models.DateTimeField(null=True)),
                ("only_day", models.BooleanField(default=False)),
                ("at", models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ("lists", models.JSONField(default=list)),
                ("item", models.BigIntegerField(db_index=True)),
                ("key", models.TextField()),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.storedoriginal",
                    ),
                ),
                ("earlier_repo", models.TextField(blank=True, db_column="origin")),
                ("via", models.TextField(default="mail")),
                (
                    "thread",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="mails",
                        to="archive.mailthread",
                    ),
                ),
                ("is_first", models.BooleanField(default=False)),
                ("message_id", models.TextField(null=True)),
                ("sender", models.TextField(null=True)),
                ("references", models.JSONField(default=list)),
                ("topic", models.BigIntegerField()),
                ("orphan", models.BooleanField(default=False)),
                ("quotes", models.BigIntegerField(null=True)),
                ("truncated", models.BooleanField(default=False)),
                ("subject", models.TextField(blank=True)),
                ("attachments", models.JSONField(default=list)),
                ("body", models.TextField(blank=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["thread", "at"], name="mail_by_thread"),
                    models.Index(fields=["topic", "orphan"], name="mail_by_topic"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.BigIntegerField(db_index=True)),
                ("target", models.BigIntegerField(db_index=True)),
                (
                    "relation",
                    models.CharField(
                        choices=[("mentions", "Mentions"), ("closes", "Closes"), ("proposed", "Proposed")],
                        max_length=10,
                    ),
                ),
                (
                    "comment",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.comment",
                    ),
                ),
                (
                    "commit",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.commit",
                    ),
                ),
                (
                    "mail",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="archive.mail",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MailName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.BigIntegerField(db_index=True)),
                ("name", models.BigIntegerField(db_index=True)),
                (
                    "mail",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="names",
                        to="archive.mail",
                    ),
                ),
            ],
        ),
    ]
