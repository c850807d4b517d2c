"""Two of the demo's pull requests as a backup of GitHub has them, with what is never mailed: verdicts and labels."""

from collections.abc import Iterator

from archive.demo.github import Backup
from archive.demo.letters import digest
from archive.demo.story import FETCHER, PAUSE, REPO
from archive.originals import Hints, Original
from archive.sources import content

_HUNK = """\
@@ -84,4 +84,6 @@ class Fetcher:
     def on_batch(self, batch: Batch) -> None:
         self._buffer.append(batch)
+        if self._buffer.size > self.high_water:
+            self._connection.pause_reading()"""


def pull() -> Backup:
    description = "A slow consumer buffers until it runs out of memory. Stop reading from the socket instead."
    question = "Heartbeats use this socket too. Won't the broker think that a paused consumer is dead?"
    answer = "It would have. They have their own connection now, and `test_paused_consumer_stays_alive` covers it."
    return (
        Backup(REPO, 436, "Pause the fetcher when its buffer is full", "tomasz-w", "2024-05-27T08:30", description)
        .commit("2024-05-27T08:25", "Tomasz Wrona", digest("pause"), "Pause reading above the high-water mark")
        .event("2024-05-27T09:00", "ines-ortega", "labeled", label={"name": "client"})
        .on_code("2024-05-27T14:10", "priya-n", 9401, (FETCHER, _HUNK, question), original_line=87)
        .review("2024-05-27T14:11", "priya-n", "changes_requested", "", 8001)
        .commit("2024-05-28T09:40", "Tomasz Wrona", digest("beat"), "Send heartbeats on their own connection")
        .on_code("2024-05-28T09:45", "tomasz-w", 9402, (FETCHER, _HUNK, answer), in_reply_to_id=9401)
        .review("2024-05-28T13:00", "priya-n", "approved", "Memory stays flat in the soak test.", 8002)
        .merge("2024-05-29T10:00", "ines-ortega", PAUSE)
    )


def _first_attempt() -> Backup:
    description = "A slow consumer runs out of memory. Throw its oldest batches away."
    return (
        Backup(REPO, 433, "Drop batches when the fetcher's buffer is full", "haruki-m", "2024-05-23T10:00", description)
        .comment("2024-05-23T15:20", "priya-n", "We promise to deliver at least once, so we cannot drop any.", 7301)
        .comment("2024-05-27T09:10", "haruki-m", "Closing in favour of #436.", 7302)
        .event("2024-05-27T09:10", "haruki-m", "closed")
    )


def originals() -> Iterator[Original]:
    for backup in (pull(), _first_attempt()):
        found = content.read("demo, backup", iter([backup.file()]), Hints())
        yield from (original for original in found if isinstance(original, Original))
