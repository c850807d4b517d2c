"""Each input in corpus/ gives exactly the records in the .expected.jsonl beside it, on the fields named there."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest

from archive.operations.export import mbox_entries
from archive.operations.rebuild import rebuild
from archive.originals import Hints
from archive.parsers.parse import parse
from tests.helpers import REPO, ROOT, found_in, load, records
from tests.support import emptied

INPUTS = sorted(path for path in (ROOT / "tests/corpus").iterdir() if ".expected." not in path.name)
each_input = pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.name)
HINTS = Hints(repo=REPO)


@each_input
def test_it_gives_its_expected_records(db, path):
    assert load(*found_in(path.read_bytes(), hints=HINTS), index=False).set_aside == []
    left = records()
    for expected in map(json.loads, path.with_suffix(".expected.jsonl").read_text(encoding="utf-8").splitlines()):
        closest = min(left, key=lambda record: sum(record.get(name) != expected[name] for name in expected))
        assert {name: closest.get(name) for name in expected} == expected
        left.remove(closest)
    assert left == []


def test_the_mbox_export_and_a_rebuild_give_the_same_records(db):
    load(*(original for path in INPUTS for original in found_in(path.read_bytes(), hints=HINTS)), index=False)
    before, exported = records(), b"".join(mbox_entries())
    assert rebuild() == []
    assert records() == before
    emptied()
    load(*found_in(exported), index=False)
    assert records() == before


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("saved/one", data)
        archive.writestr("__MACOSX/saved/._one", b"\0\5\26\7")
    return buffer.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("../../outside.gz")
        member.size = len(packed := gzip.compress(data))
        archive.addfile(member, io.BytesIO(packed))
    return buffer.getvalue()


def as_text(data):
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252")


SAVED = {
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CRLF twice": lambda data: data.replace(b"\n", b"\r\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "a BOM": lambda data: codecs.BOM_UTF8 + data,
    "UTF-16": lambda data: as_text(data).replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": lambda data: as_text(data).encode("utf-16-be"),
    "leading blank lines": lambda data: b"\n \n\r\n" + data,
    "no final newline": lambda data: data.rstrip(b"\n"),
    "gzip twice": lambda data: gzip.compress(gzip.compress(data)),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip": zipped,
    "tar": tarred,
}


@each_input
def test_it_reads_the_same_however_it_was_saved(path):
    def read(data):
        return [parse(original) for original in found_in(data, "misnamed.pdf", HINTS, chunk=97)]

    clean = read(data := path.read_bytes())
    assert all(parsed.observations for parsed in clean)
    for way, save in SAVED.items():
        assert read(save(data)) == clean, way
