"""Apache Lantern, a message queue that does not exist, and the invented people who work on it."""

from collections.abc import Iterator

from archive.demo.letters import GitBox, mail, push, summary
from archive.originals import Form, Original

REPO = "apache/lantern"
DEV = "dev@lantern.apache.org"
RETRY, RETRY_TEST = "lantern/client/retry.py", "tests/client/test_retry.py"
FETCHER = "lantern/client/fetcher.py"
COMPACTOR = "broker/src/main/java/org/apache/lantern/log/SegmentCompactor.java"
# The hashes are those that these commits have in `archive.demo.checkout`.
FSYNC, FSYNC_MESSAGE = "33c19c8effbc649407f7b3ac42a8a78715ddce4b", "Sync the directory after compaction\n\nCloses #187"
PAUSE, PAUSE_MESSAGE = "fbba20745b05cdc4de0b810abe8fa9b54f06145f", "Pause the fetcher when its buffer is full (#436)"
MERGE = "ff95669e96f32b8ae41f1d228e6c17c10d248365"
MERGE_MESSAGE = (
    "Add jitter to the reconnect backoff (#412)\n\n"
    "Clients that lose a broker together no longer return together.\n\nFixes #408"
)

_BACKOFF = '''\
@@ -38,12 +38,17 @@ class RetryPolicy:
     def __init__(self, base: float = 0.2, cap: float = 30.0):
         self.base = base
         self.cap = cap
+        self._random = random.Random()
 \n\
     def next_delay(self, attempt: int) -> float:
-        """Doubles with each attempt."""
-        return min(self.cap, self.base * 2**attempt)
+        """Doubles with each attempt, spread so that clients do not move in step."""
+        ceiling = min(self.cap, self.base * 2**attempt)
+        return self._random.uniform(0, ceiling)'''
_TEST = """\
@@ -71,3 +71,7 @@ def test_delay_is_capped():
     assert policy.next_delay(50) <= policy.cap
+
+def test_reconnect_backoff_spreads():
+    delays = {RetryPolicy().next_delay(4) for _ in range(20)}
+    assert len(delays) > 15"""
_SEGMENT = """\
@@ -112,5 +112,6 @@ final class SegmentCompactor {
     void finish(Segment merged) throws IOException {
         merged.flush();
+        directory.fsync(); // The rename is not durable until this returns.
         Files.move(merged.path(), target, ATOMIC_MOVE);"""


def originals() -> Iterator[Original]:
    stories = (_storm, _jitter, _compaction, _routine, _release)
    for number, data in enumerate((data for story in stories for data in story()), 1):
        yield Original(f"demo, mail {number}", Form.MAIL, data)


def _storm() -> Iterator[bytes]:
    issue = GitBox(REPO, 408, "Broker falls over again right after a restart", is_issue=True)
    log = "\n".join(f"09:14:{n:02} WARN  AcceptLoop - backlog full, refusing client {310 + n * 7}" for n in range(40))
    yield issue.tell(
        "2024-03-04T09:31",
        "tomasz-w",
        "opened",
        "We restarted a broker with 4,000 clients. They all reconnect in the same instant, again and "
        f"again:\n\n```\n{log}\n```",
    )
    yield issue.tell(
        "2024-03-04T13:02",
        "ines-ortega",
        "commented",
        "A thundering herd. The reconnect backoff has no jitter, so every client waits exactly as long. "
        "@priya-n, would you take this?",
        7001,
    )
    yield issue.tell(
        "2024-03-04T14:40",
        "haruki-m",
        "commented",
        "再接続のタイミングが全部同じでした。 We see the same in Osaka.",
        7002,
    )
    yield issue.tell("2024-03-07T16:21", "ines-ortega", "closed")


def _jitter() -> Iterator[bytes]:
    pull = GitBox(REPO, 412, "[LANTERN-231] Add jitter to the reconnect backoff")
    yield pull.tell(
        "2024-03-05T08:12",
        "priya-n",
        "opened",
        "Fixes #408. After a restart all clients retry in step; this spreads them out.\n\n"
        "| Clients | Recovery before | After |\n|---|--:|--:|\n| 1,000 | 41 s | 6 s |\n| 4,000 | never | 19 s |\n\n"
        "- [x] Unit tests\n- [ ] Release note",
    )
    yield pull.review(
        "2024-03-05T10:47",
        "ines-ortega",
        9101,
        (
            RETRY,
            _BACKOFF,
            "A delay near zero lets an unlucky client hammer the broker. Keep a floor?\n\n```suggestion\n"
            "        return self._random.uniform(ceiling / 2, ceiling)\n```",
        ),
        (RETRY_TEST, _TEST, "This will be flaky one day. Please seed the generator."),
    )
    yield pull.review(
        "2024-03-05T11:30",
        "priya-n",
        9103,
        (
            RETRY,
            _BACKOFF,
            "I measured both. With a floor, recovery takes 23 s instead of 19, but the peak load halves. "
            "Taking it :+1:",
        ),
    )
    yield pull.tell(
        "2024-03-05T11:52",
        "lantern-ci[bot]",
        "commented",
        ":x: **1 failed**, 612 passed: `test_reconnect_backoff_spreads`",
        7011,
    )
    yield pull.tell(
        "2024-03-05T12:40",
        "lantern-ci[bot]",
        "commented",
        ":white_check_mark: **613 passed** in 4 m 10 s",
        7012,
    )
    yield pull.tell(
        "2024-03-06T07:05",
        "tomasz-w",
        "commented",
        "Tried it on staging with 400 clients: the broker stays up.",
        7013,
    )
    yield pull.tell(
        "2024-03-06T07:09",
        "tomasz-w",
        "edited",
        "Tried it on staging with 4,000 clients: the broker stays up, and the backoff looks smooth. Thank you!",
        7013,
    )
    yield mail(
        "2024-03-06T15:20",
        "Gwen Abara <gwen@people.example>",
        f"Re: [PR] {pull.title} [lantern]",
        "The Go client copies this policy, so it needs the same change.\n\n"
        f"> priya-n opened a new pull request, #412:\n> URL: {pull.url}\n\n-- \nGwen",
        DEV,
    )
    yield pull.tell("2024-03-07T16:20", "ines-ortega", "merged")
    yield push(
        "2024-03-07T16:20:30",
        REPO,
        MERGE,
        "Priya Nair",
        MERGE_MESSAGE,
        {RETRY: _BACKOFF.replace("(0,", "(ceiling / 2,"), RETRY_TEST: _TEST},
    )


def _compaction() -> Iterator[bytes]:
    pull = GitBox(REPO, 187, "Make SegmentCompactor survive a power cut", generation=2)
    yield pull.tell(
        "2022-02-14T10:00",
        "ines-ortega",
        "opened",
        "A compacted segment could vanish if the machine lost power just after the rename.",
    )
    yield pull.review(
        "2022-02-15T09:10",
        "haruki-m",
        5001,
        (COMPACTOR, _SEGMENT, "Why sync the *directory*? The file was flushed one line up."),
    )
    yield pull.review(
        "2022-02-15T09:42",
        "ines-ortega",
        5002,
        (
            COMPACTOR,
            _SEGMENT,
            "The file's name lives in the directory. Without this, ext4 may keep the data and forget the name.",
        ),
    )
    yield pull.tell("2022-02-16T08:00", "tomasz-w", "commented", "Wrong window, sorry.", 4001)
    yield pull.tell("2022-02-16T08:01", "tomasz-w", "removed", "Wrong window, sorry.", 4001)
    yield push(
        "2022-02-18T12:00",
        REPO,
        FSYNC,
        "Inés Ortega",
        FSYNC_MESSAGE,
        {COMPACTOR: _SEGMENT},
    )
    yield pull.tell("2022-02-18T12:01", "asfgit", "closed")
    follow_up = GitBox(REPO, 431, "Cap the reconnect backoff at the session timeout")
    yield follow_up.tell(
        "2024-05-21T09:00",
        "haruki-m",
        "opened",
        f"Since {MERGE[:7]} (#412) a client can wait longer than its session lives.",
    )
    yield follow_up.review(
        "2024-05-22T10:15",
        "priya-n",
        9301,
        (RETRY, _BACKOFF, "Could `cap` simply default to `session_timeout / 3`?"),
    )


def _routine() -> Iterator[bytes]:
    """Two years of small changes, so that lists and charts have something to show."""
    titles = (
        "Document the consumer group protocol", "Fix a flaky test in OffsetStore", "Drop Java 8", "Speed up CRC checks",
        "Explain acks in the quick start", "Close idle connections", "Reject topics with a slash", "Add a "
        "metric for lag",
        "Retry leader lookups with backoff", "Tidy the release script", "Bound the fetch buffer", "Log the client id",
    )  # fmt: skip
    people = ("priya-n", "haruki-m", "tomasz-w", "ines-ortega")
    for index, title in enumerate(titles):
        months = 26 + index * 2 + index % 2
        month, author = f"{2020 + months // 12}-{months % 12 + 1:02}", people[index % 4]
        pull = GitBox("apache/lantern-site" if index % 4 == 0 else REPO, 200 + index * 17, title)
        yield pull.tell(f"{month}-10T09:00", author, "opened", f"{title}, as agreed on the list.")
        for reply, text in enumerate(("Looks good to me.", "Rebased.", "Checked on ARM too.")[: index % 4]):
            yield pull.tell(
                f"{month}-1{reply + 1}T10:00",
                people[(index + reply + 1) % 4],
                "commented",
                text,
                6000 + index * 10 + reply,
            )
        yield pull.tell(f"{month}-15T15:00", "ines-ortega", "closed" if index == 6 else "merged")


def _release() -> Iterator[bytes]:
    yield summary(
        "2024-03-18T10:00",
        REPO,
        "tag",
        "v2.4.0",
        f"created (now {MERGE[:7]})",
        [f"      at {MERGE[:7]} (commit)"],
    )
    subject, root = "[VOTE] Release Apache Lantern 2.4.0", "<vote-240@people.example>"
    call = (
        "Please vote on 2.4.0. Its main change is the reconnect backoff:\n"
        "https://github.com/apache/lantern/pull/412\n\nThe vote is open for 72 hours."
    )
    yield mail("2024-03-18T10:30", "Ines Ortega <ines@people.example>", subject, call, DEV, Message_ID=root)
    for when, sender, text in (
        (
            "2024-03-18T18:05",
            "Gwen Abara <gwen@people.example>",
            "+1 (binding). Signatures and licences are in order.",
        ),
        (
            "2024-03-19T07:44",
            "Haruki Mori <haruki@people.example>",
            "+1. Built from source and ran the soak test.",
        ),
    ):
        quoted = "\n".join(f"> {line}" for line in call.split("\n"))
        yield mail(
            when,
            sender,
            f"Re: {subject}",
            f"{text}\n\nOn Monday, Ines Ortega wrote:\n{quoted}",
            DEV,
            In_Reply_To=root,
        )
    yield mail(
        "2024-03-21T11:00",
        "Ines Ortega <ines@people.example>",
        f"[RESULT]{subject}",
        "The vote passes. Thank you all for testing.",
        DEV,
        In_Reply_To=root,
    )
