import time

import pytest

from archive.text.prose import split_mail

GWEN = "Gwen <gwen@people.example>"


@pytest.mark.parametrize(
    "header",
    [
        "-----Original Message-----",
        f"From: {GWEN}\nDate: Tuesday",
        f"________________________________\nDe\xa0: {GWEN}\nEnvoyé\xa0: mardi",
        f"-----Ursprüngliche Nachricht-----\nVon: {GWEN}\nGesendet: Dienstag",
        "*Van:* Gwen\n*Verzonden:* dinsdag 11:00",
        f"发件人：{GWEN}\n发送时间：2024年3月5日",
        f"Lähettäjä: {GWEN}\nLähetetty: tiistai 11:00\nVastaanottaja: dev\nAihe: Wicks",
        "On 5 Mar 2024 at 11:00, Gwen <\ngwen@people.example> wrote:",
        "Il giorno 5 mar 2024, alle ore 11:00, Gwen ha scritto:",
        f"вт, 5 мар. 2024 г. в 11:00, {GWEN}:",
    ],
)
def test_a_quotation_without_marks_is_found_in_any_language(header):
    assert split_mail(f"Mine\n\n{header}\n\nHers") == ("Mine", f"{header}\n\nHers")


@pytest.mark.parametrize(
    "body",
    [
        "Upgrade\n\nFrom: 1.2\nTo: 1.3\n\nIt works",
        "As Gwen wrote:\n\nTrim it.\n\nI agree",
        f"See\n\ncommit abc\nAuthor: {GWEN}\nDate: Tue 11:00\n\nTrim it",
        f"A patch\n\nFrom {'a' * 40} Mon Sep 17\nFrom: {GWEN}\nDate: Tue 11:00\nSubject: [PATCH] Trim\n\n+wick",
        f"On Tuesday at 11:00, {GWEN} wrote:\nTrim it?\n\nYes",
    ],
)
def test_what_may_be_the_writers_own_is_not_folded(body):
    assert split_mail(body) == (body, "")


@pytest.mark.parametrize(
    "start",
    [
        f"-----Original Message-----\nFrom: {GWEN}\n\n",
        f"Hi\n\nOn Tuesday at 11:00, {GWEN} wrote:\nLost its mark\n",
        f"Hi\n\nOn Tuesday at 11:00, {GWEN} wrote:\n...\n\n",
    ],
)
def test_an_answer_below_a_marked_quotation_is_the_writers_own(start):
    own, quoted = split_mail(f"{start}> Trim it?\n\nYes")
    assert (own.endswith("Yes"), quoted.endswith("> Trim it?")) == (True, True)


@pytest.mark.parametrize("piece", ["On a ", f"On {'a ' * 95}1:11:\n", "From: a@b\n", "\n", "a wrote:\n"])
def test_odd_mail_is_split_quickly(piece):
    start = time.process_time()
    split_mail(piece * (200_000 // len(piece)) + ":")
    assert time.process_time() - start < 2
