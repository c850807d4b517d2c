"""Takes the reader out of GitHub's mail before it is stored.

Their name, address and tokens are all over it: in the headers that each server added, the footer, the links and the
tracking image. So the mail is written anew, from only those parts that say what happened.
"""

from email.utils import format_datetime

from archive.originals import Hints, UnreadableError
from archive.parsers.github.notifications import places_as_html, places_in, with_bare_footer
from archive.parsers.mail import authentication, headers, mime, senders
from archive.text.tokens import mail_without_tokens

_SIGNS = (b"@github.com", b"X-GitHub-Recipient")
_KEPT_HEADERS = (
    *("subject", "message-id", "in-reply-to", "references", "x-original-from", "x-original-sender"),
    *("x-github-sender", "x-github-labels", "x-github-pullrequeststatus", "x-github-issuestate"),
)
_BOUNDARY = "=_places_under_review"


def without_reader(data: bytes) -> bytes:
    """Any other mail only loses the tokens in it."""
    if not any(sign in data for sign in _SIGNS):
        return mail_without_tokens(data)
    try:
        mail, message = mime.read_mail(data, Hints()), mime.parse_message(data)
    except UnreadableError:
        return mail_without_tokens(data)
    # A list may have rewritten the sender beyond belief, and left the reader in.
    if not (senders.claims_github(mail) or ("X-GitHub-Recipient" in message and mail.written_by)):
        return mail_without_tokens(data)
    places, is_review = places_in(mail.html), "/review/" in (mail.message_id or "")
    html = places_as_html(places)
    if not html and is_review and mail.html:
        html = "<p></p>"  # That a review's HTML names no file is worth knowing too.
    # As it came: once decoded, a name could read as an address.
    lines = [f"From: {' '.join(value.split())}" for name, value in message.raw_items() if name.lower() == "from"]
    lines += [
        f"{name}: {headers.text_of(value, mime.charset_of(message))}"
        for name, value in message.raw_items()
        if name.lower() in _KEPT_HEADERS
    ]
    if mail.when:
        lines.append(f"Date: {format_datetime(mail.when.at)}")
    lines += [f"List-Post: <mailto:{address}>" for address in mail.lists]
    lines += [_verdicts(name, value) for name, value in message.raw_items() if name.lower() in authentication.HEADERS]
    lines += ["MIME-Version: 1.0", _content(with_bare_footer(mail.body), html)]
    return mail_without_tokens("\n".join(lines).encode("utf-8", "surrogateescape"))


def _verdicts(name: str, value: str) -> str:
    """The rest of such a header names the reader's server, and in a bounce address the reader."""
    results = authentication.results_in(name, value)
    if name.lower() == "received-spf":
        return f"{name}: {results[0].verdict if results else 'none'}"
    return f"{name}: {'; '.join(['removed', *map(str, results)])}"


def _content(text: str, html: str) -> str:
    def part(subtype: str, body: str) -> str:
        return f"Content-Type: text/{subtype}; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n{body.rstrip()}\n"

    if not html:
        return part("plain", text)
    both, boundary = (part("plain", text), part("html", html)), _BOUNDARY
    while any(boundary in one for one in both):
        boundary += f"_{sum(one.count(boundary) for one in both)}"
    enclosed = "".join(f"--{boundary}\n{one}" for one in both)
    return f'Content-Type: multipart/alternative; boundary="{boundary}"\n\n{enclosed}--{boundary}--\n'
