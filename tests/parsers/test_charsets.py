import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive.originals import Form, Original
from archive.parsers.charsets import decode
from archive.parsers.mail.headers import text_of
from archive.parsers.observations import CommentSeen
from tests.helpers import ROOT, observed

LABELS = {
    "iso-8859-8-i": ("iso8859-8", "הפתיל נשרף"),
    "windows-874": ("cp874", "ตะเกียงดับ"),
    "x-gbk": ("gbk", "灯芯烧完了"),
    "gb2312": ("gb18030", "灯芯𠀀"),
    "ks_c_5601-1987": ("cp949", "심지가 똠방"),
    "x-sjis": ("cp932", "芯が①つ"),
    "iso-2022-jp": ("iso2022_jp", "芯が燃えた"),
    "iso-2022-kr": ("iso2022_kr", "심지"),
    "utf-7": ("utf-7", "mèche"),
    "UTF-16": ("utf-16", "mèche"),
    "cp850": ("cp850", "mèche"),
    "latin1": ("cp1252", "“café”"),
    "koi8-r": ("koi8-r", "фитиль"),
    "utf8": ("utf-8", "灯芯 é"),
}


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("frame", ["{}", "The log says {} and then stops.\n", "%PDF- {}", '<meta charset="big5">{}'])
def test_a_declared_charset_is_believed(label, frame):
    codec, text = LABELS[label]
    assert decode(frame.format(text).encode(codec), label) == frame.format(text)


@pytest.mark.parametrize("label", ["x-gbk", "gb2312", "ks_c_5601-1987", "windows-874", "iso-8859-8-i", "utf8"])
def test_a_bad_byte_costs_one_character(label):
    codec, text = LABELS[label]
    assert decode(text.encode(codec) + b" \xff " + text.encode(codec), label) == f"{text} \ufffd {text}"


@given(st.text("abc \néüñ", min_size=1), st.sampled_from(["utf-8", "cp1252"]))
def test_mail_saved_again_as_utf_8_reads_as_it_did_before(text, saved_as):
    assert decode(text.encode(saved_as), "iso-8859-1") == text


@pytest.mark.parametrize("text", ["+1 👍", "a+AGEAYgBj-", "~{<:Ky2;S{#,NpJ)l6HK!#~}", "a" * 300_000 + "é", ""])
def test_undeclared_utf_8_is_utf_8(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("text", "codec"),
    [("Фитиль сгорел, лампа не работает", "koi8-r"), ("灯芯烧完了，请帮忙看一下", "gbk"), ("naïve", "cp1252")],
)
def test_an_undeclared_charset_is_guessed(text, codec):
    assert decode(text.encode(codec)) == text


def test_a_page_is_read_in_the_charset_that_it_declares():
    saved = (ROOT / "tests/corpus/mod-mbox-html.html").read_bytes()
    (before,) = observed(Original("page", Form.PAGE, saved), CommentSeen)
    word = before.body.split()[0]
    page = b'<meta charset="koi8-r">' + saved.replace(word.encode(), "Фитиль".encode("koi8-r"))
    (after,) = observed(Original("page", Form.PAGE, page), CommentSeen)
    assert after.body.split()[0] == "Фитиль"


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_the_byte_order_mark_decides_between_the_kinds_of_utf_16(codec):
    assert decode("\ufeffmèche".encode(codec), "utf-16") == "mèche"


@pytest.mark.parametrize(
    ("header", "text"),
    [
        ("Re: =?utf-8?q?m=C3?=\n =?UTF-8?b?qGNoZQ?= again", "Re: mèche again"),
        ("灯 =?koi8-r*ru?q?=C4=C1?= =?latin1?q?_=E9?=", "灯 да é"),
        ("=?utf-8?q?Åsa_灯?=", "Åsa 灯"),
        ("=?utf-8?b?a?= stays", "=?utf-8?b?a?= stays"),
        ("=?utf-8?q??=", ""),
    ],
)
def test_encoded_words_are_decoded(header, text):
    assert text_of(header) == text


@pytest.mark.parametrize("label", [None, "iso-8859-1"])
def test_utf_8_that_is_cut_inside_a_character_is_still_utf_8(label):
    assert decode("mèche brûlé".encode()[:-1], label) == "mèche brûl\ufffd"
