import gzip
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive import limits
from archive.originals import Form, Hints, Original, SetAside
from archive.sources import inputs
from tests.helpers import found_in, human, mbox_of

MAILS = [human(f"2024-01-{day:02}T10:00", f"Day {day}", f"Text {day} " * 200) for day in range(1, 21)]


def read(*arguments):
    return list(inputs.read(list(map(str, arguments)), Hints(), lambda size: None))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7\nFrom: x", "a PDF"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (b"\xff\xd8\xff\xe0", "an image"),
        (b"\1\2\0\0\3" * 9, "a binary file"),
        (b" \n", "empty"),
        (b"PK\3\4 not a zip", "damaged"),
    ],
)
def test_what_is_not_mail_is_refused_by_name(data, cause):
    (refusal,) = found_in(data, "holiday.mbox")
    assert refusal.name == "holiday.mbox"
    assert cause in refusal.reason


def test_a_file_cut_short_gives_its_whole_mails_and_says_so():
    packed = gzip.compress(mbox_of(*MAILS), compresslevel=0)
    *mails, refusal = found_in(packed[: len(packed) // 2])
    assert [mail.data for mail in mails] == MAILS[: len(mails)]
    assert len(mails) >= 8
    assert "cut short" in refusal.reason


def test_a_mail_over_the_limit_is_named_and_its_neighbours_are_read(monkeypatch):
    monkeypatch.setattr(limits, "MAIL_BYTES", limits.MIB)
    first, huge, last = found_in(
        mbox_of(MAILS[0], human(None, "Huge", "x" * 3 * limits.MIB), MAILS[1]), "list", chunk=50_000
    )
    assert (first.data, last.data) == (MAILS[0], MAILS[1])
    assert huge == SetAside("list, mail 2", "larger than the limit of 1 MiB for a mail")


def test_a_decompression_bomb_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", limits.MIB)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(5):
            archive.writestr(f"{number}.eml", b"Subject: x\n\n" + b"a" * 10 * limits.MIB)
    found = found_in(buffer.getvalue())
    assert len(found) <= 2
    assert all("unpacks to more than the limit" in refusal.reason for refusal in found)


def test_archives_nested_too_deep_are_refused():
    data = MAILS[0]
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        data = gzip.compress(data)
    assert "nested deeper than the limit" in found_in(data)[0].reason


@given(
    st.lists(st.sampled_from(["From ", ">From x", ">>From y", "From a@b Tue Mar  5 12:00:00 2019", "To: x", "", "z"])),
    st.integers(1, 300),
)
def test_any_body_survives_an_mbox_read_in_any_chunks(lines, chunk):
    mails = [human(None, "One", "\n".join([*lines, "end"])), MAILS[0]]
    assert [found.data for found in found_in(mbox_of(*mails), chunk=chunk)] == mails


def test_a_maildir_is_read_without_its_housekeeping(tmp_path):
    for name in (
        "cur/1551780000.a:2,S",
        "new/b",
        ".Archive/cur/c",
        "tmp/half",
        "dovecot.index",
        ".DS_Store",
        ".git/HEAD",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(human(None, name, "x"))
    (tmp_path / "cur/loop").symlink_to(tmp_path)
    (tmp_path / "data").rmdir()
    found = {original.name.rpartition("/")[2]: original.hints.arrived for original in read(tmp_path)}
    assert found.keys() == {"1551780000.a:2,S", "b", "c"}
    assert found["1551780000.a:2,S"].isoformat() == "2019-03-05T10:00:00+00:00"


def test_a_missing_file_and_an_empty_folder_are_named(tmp_path, data_dir):
    assert read(tmp_path / "gone", data_dir) == [
        SetAside(str(tmp_path / "gone"), "No such file or directory"),
        SetAside(str(data_dir), "the folder holds no files"),
    ]


def test_a_page_saved_as_a_single_file_is_a_page():
    saved = (
        b'From: <Saved by Blink>\nSnapshot-Content-Location: x\nContent-Type: multipart/related; boundary="b"\n\n'
        b"--b\nContent-Type: text/html\n\n<html>\n--b--\n"
    )
    assert found_in(saved) == [Original("input", Form.PAGE, b"<html>")]
