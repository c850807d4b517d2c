"""Text that is not in a mail's plain body: in attachments, and inside an S/MIME signature."""

import gzip
from base64 import encodebytes

import pytest
from asn1crypto import cms

from archive import limits
from archive.queries import results
from tests.helpers import hits, human, load, observed

PATCH = b"--- a/wick.py\n+++ b/wick.py\n@@ -1 +1 @@\n-trim_length = 5\n+trim_length = 3\n"


def part(content, kind, name):
    head = f'Content-Type: {kind}\nContent-Disposition: attachment; filename="{name}"\n'
    return f"{head}Content-Transfer-Encoding: base64\n\n{encodebytes(content).decode()}"


def with_parts(*parts):
    body = "".join(f"--b\n{one}\n" for one in parts) + "--b--"
    return human("2024-01-01", "Shorter", body, Content_Type="multipart/mixed; boundary=b")


def signed(content):
    data = {
        "version": "v1",
        "digest_algorithms": [],
        "encap_content_info": {"content_type": "data", "content": content},
        "signer_infos": [],
    }
    der = cms.ContentInfo({"content_type": "signed_data", "content": data}).dump()
    return part(der, "application/pkcs7-mime; smime-type=signed-data", "smime.p7m")


@pytest.mark.parametrize(
    ("content", "kind", "text"),
    [
        (PATCH, "text/x-patch", PATCH.decode()),
        (PATCH.replace(b"\n", b"\r\n"), "application/octet-stream", PATCH.decode()),
        (gzip.compress(PATCH, mtime=0), "application/gzip", PATCH.decode()),
        ("Mèche usée".encode("utf-16"), "text/plain", "Mèche usée"),
        ("Mèche usée".encode("latin-1"), "text/plain; charset=iso-8859-1", "Mèche usée"),
        (b"\x1b[31mfailed\x1b[0m", "text/x-log", "failed"),
        (b"PK\3\4\0\0wick", "application/zip", ""),
        (b"%PDF-1.4 wick", "application/pdf", ""),
    ],
    ids=range(8),
)
def test_a_file_is_read_if_it_is_text(content, kind, text):
    assert observed(with_parts("\nSee this.", part(content, kind, "file")))[0].attached_texts == (text,)


def test_a_long_log_leaves_room_for_the_patch(monkeypatch):
    monkeypatch.setattr(limits, "ATTACHED_TEXT", 200)
    mail = with_parts("\nBoth.", part(b"soot " * 500, "text/plain", "log"), part(PATCH, "text/plain", "patch"))
    assert observed(mail)[0].attached_texts == ("soot " * 20, PATCH.decode())


def test_a_search_finds_it_names_the_file_and_masks_its_addresses(db):
    load(with_parts("\nSee this.", part(b"From: mira.stone@people.example\n" + PATCH, "text/x-patch", "wick.patch")))
    [hit] = results.search("trim_length").results[0].hits
    assert (hit.place, "mi...@people.example" in hit.text) == ("wick.patch", True)
    assert (hits("trim_length in:diff"), hits("stone")) == (["Shorter"], [])


def test_signed_mail_is_read_with_its_own_attachments():
    inner = f"Content-Type: multipart/mixed; boundary=c\n\n--c\n\nTrim it.\n--c\n{part(PATCH, 'text/plain', 'p')}--c--"
    [seen] = observed(with_parts(signed(inner.replace("\n", "\r\n").encode())))
    assert (seen.body, [file.name for file in seen.attachments]) == ("Trim it.", ["p"])


@pytest.mark.parametrize(
    "wrapped",
    [part(b"\x30\x82junk", "application/pkcs7-mime", "smime.p7m"), signed(signed(b"\nHi").encode())],
    ids=["damaged", "signed twice"],
)
def test_what_is_not_unwrapped_stays_an_attachment(wrapped):
    assert [file.name for file in observed(with_parts(wrapped))[0].attachments] == ["smime.p7m"]
