"""A discussion in the demo's repository, in which someone asks and is answered."""

from collections.abc import Iterator

from archive.demo.letters import mail
from archive.demo.story import DEV, REPO
from archive.originals import Form, Original

_TITLE = "A client in C++"
_QUESTION = "Why does the build fail with -fno-exceptions? I only added `operator<<` for a `std::vector` of batches."
_ANSWER = "A failed write to a stream throws. Format into a buffer instead, which works without exceptions."


def originals() -> Iterator[Original]:
    for when, first_line, text, anchor in (
        ("2024-04-08T09:20", "haruki-m created a discussion", _QUESTION, ""),
        ("2024-04-08T11:05", "ines-ortega added a comment to the discussion", _ANSWER, "#discussioncomment-3001"),
    ):
        link = f"https://github.com/{REPO}/discussions/420{anchor}"
        body = f"GitHub user {first_line}: {_TITLE}\n\n{text}\n\nGitHub link: {link}\n"
        yield Original(
            "demo, discussion", Form.MAIL, mail(when, "GitBox <git@apache.org>", f"[D] {_TITLE} [lantern]", body, DEV)
        )
