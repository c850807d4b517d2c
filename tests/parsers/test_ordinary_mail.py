import pytest

from archive import limits
from archive.originals import Form, Hints, Original
from archive.parsers.dates import read_date, sending_time
from archive.parsers.mail.subjects import topic_in
from archive.parsers.observations import CommentSeen, MailSeen, ThreadSeen
from tests.helpers import DEV, PULL, REPO, found_in, human, observed

WHEN = "2024-01-02"
INNER = "From: Otto <otto@people.example>\nSubject: Soot\n\nIt smokes."


def read(body="Hello", **options):
    (seen,) = observed(human(WHEN, "Wicks", body, **options), MailSeen)
    return seen


@pytest.mark.parametrize(
    ("parameters", "sent", "meant"),
    [
        ("format=flowed", "Trim the \nwick.\n From now.\n-- \nGwen", "Trim the wick.\nFrom now.\n-- \nGwen"),
        ('Format="Flowed"; DelSp=Yes', "https://x.example/wi \ncks and  \noil", "https://x.example/wicks and oil"),
        ("format=flowed", ">> One \n>> two \n> three \nfour", ">> One two\n> three\nfour"),
        ("format=fixed", "One \ntwo", "One \ntwo"),
    ],
)
def test_flowed_text_is_joined(parameters, sent, meant):
    assert read(sent, Content_Type=f"text/plain; {parameters}").body == meant


EZMLM = f"{'-' * 60}\nTo unsubscribe e-mail: dev-unsubscribe@lantern.apache.org"
SCRUBBED = "-------------- next part --------------\nAn HTML attachment was scrubbed...\nURL: <https://l.example/attachments/a.html>"


@pytest.mark.parametrize(
    "footer",
    [
        EZMLM,
        f"{EZMLM}\n\n{EZMLM}",
        f"{SCRUBBED}\n{SCRUBBED}",
        f"{'_' * 47}\nListe de diffusion Lampes\nlampes@l.example\nhttps://l.example/mailman/listinfo/lampes",
        f"{'_' * 47}\nLamps mailing list -- lamps@l.example\nTo unsubscribe send an email to lamps-leave@l.example",
        "-- \nYou received this message because you are subscribed to Lamps.\nTo unsubscribe, write to u@l.example.",
    ],
)
def test_a_lists_footer_goes(footer):
    assert read(f"Agreed.\n\n{footer}\n").body == "Agreed."


@pytest.mark.parametrize(
    "body",
    [
        "Hi\n--\nTo unsubscribe a user, call https://x.example/unsub with the id.",
        f"{'_' * 48}\nThe dev mailing list decided:\n1. More oil",
        "-------------- Build log --------------\nIt failed\nURL: https://ci.example/42",
        f"{EZMLM}\n\nThat did not work.",
    ],
)
def test_what_only_looks_like_a_footer_stays(body):
    assert read(f"Agreed.\n{body}").body == f"Agreed.\n{body}"


def test_a_footer_in_any_words_goes_if_it_has_the_lists_own_address():
    own = "dev-unsubscribe@lantern.apache.org"
    for footer in (
        f"{'-' * 60}\nAbmelden: {own}\nWeitere Befehle: dev-help@lantern.apache.org",
        f"=-=-=-=-=-=\nHad enough?\n\nWrite to <{own.upper()}>\n=-=-=-=-=-=",
        "-- \nPour partir : dev-leave at lantern.apache.org",
        "*****\nLeave at https://l.example/leave/dev?me",
    ):
        assert read(f"Agreed.\n\n{footer}", List_Unsubscribe="<https://l.example/leave/dev>").body == "Agreed."
    for text in (
        f"Just write to {own}.",
        f"Leaving\n-------\nWrite to {own}.",
        f"-----\n> Abmelden: {own}",
        f"-----\nAbmelden: {own}\n\nThat did not work.",
        "-----\nAbmelden: dev-unsubscribe@other.example",
    ):
        assert read(f"Agreed.\n\n{text}").body == f"Agreed.\n\n{text}"


@pytest.mark.parametrize(
    ("name", "author"),
    [
        ("\"'Otto Lund' via Lantern Talk\"", "Otto Lund"),
        ("Otto Lund via dev", "Otto Lund"),
        ("via dev", "otto"),
        ("otto--- via dev", "otto"),
    ],
)
def test_a_sender_whom_the_list_rewrote_is_named(name, author):
    assert read(sender=f"{name} <{DEV}>", Reply_To="otto@people.example").author == author


@pytest.mark.parametrize(
    ("kind", "body", "text"),
    [
        ("multipart/digest; boundary=d", f"--d\n\n{INNER}\n--d--", INNER),
        ("message/rfc822", INNER, INNER),
        ('multipart/mixed; boundary="<d>"', "--<d>\n\nIt smokes.\n--<d>--", "It smokes."),
        ("text/plain; name=note.txt", "It smokes.", "It smokes."),
        ("multipart/alternative; boundary=d", "--d\n\nOil\n--d\nContent-Type: text/markdown\n\n*Oil*\n--d--", "Oil"),
        ("text/markdown", "It *smokes*.", "It *smokes*."),
    ],
)
def test_text_is_found_wherever_it_is(kind, body, text):
    assert read(body, Content_Type=kind).body == text


def test_a_mail_that_its_list_wrapped_reads_as_itself():
    assert read(INNER, sender=f"Otto via dev <{DEV}>", Content_Type="message/rfc822").body == "It smokes."


@pytest.mark.parametrize(
    ("header", "parents"),
    [
        ('Message from Otto <otto@people.example> of "1 Jan" <a@x>', ("a@x",)),
        ("<a@x> (a mail by Otto <otto@people.example>)", ("a@x",)),
        ("<gwen@people.example>", ()),
        ("a@x", ("a@x",)),
        ("Message from Otto of 1 Jan 2024 <a@x>", ("a@x",)),
        ("<null>", ()),
        ("yesterday", ()),
    ],
)
def test_only_message_ids_thread_a_reply(header, parents):
    assert read(In_Reply_To=header).references == parents


@pytest.mark.parametrize(
    "start", ["[dev] Re: ", "[EXTERNAL] RE: [dev] ", "Odp: Re[2]: [dev] ", "返信: [dev] Re: [dev] "]
)
def test_a_reply_has_its_threads_topic(start):
    assert topic_in(f"{start}Wicks") == (topic_in("[dev] Wicks").text, True) == ("wicks", True)


def test_a_forward_is_no_reply_and_a_vote_is_not_its_discussion():
    assert not topic_in("WG: Re: Wicks").is_reply
    assert topic_in("Re: [VOTE] Wicks").text != topic_in("[DISCUSS] Wicks").text


@pytest.mark.parametrize(
    "zone", ["CEST", "GMT+0200", "GMT +2", "UTC+02:00", "+02:00", "+200", "MET DST", "+0200 (CEST)"]
)
def test_a_zone_is_read_however_it_is_written(zone):
    assert read_date(f"Tue, 2 Jul 2024 12:00 {zone}").isoformat() == "2024-07-02T10:00:00+00:00"


@pytest.mark.parametrize(
    "date",
    [
        "Sat, 31 Dec 2016 23:59:60 +0000",
        "Sat, 31 Dec 2016 23:59:59 -0000",
        "Sat Dec 31 23:59:59 2016",
        "Sat Dec 31 16:59:59 2016 -0700",
        "Sun Jan  1 00:59:59 CET 2017",
        "2017-01-01T00:59:59.5+01:00",
        "2016/12/31 23:59:59 UTC",
    ],
)
def test_the_dates_of_mail_git_and_pages_are_read(date):
    assert read_date(date).isoformat() == "2016-12-31T23:59:59+00:00"


def test_a_zone_that_means_several_gives_way_to_the_servers_time():
    assert sending_time("2 Jul 2024 12:00:00 IST", ["2 Jul 2024 06:30:09 +0000"], None).hour == 6


def test_pipermail_in_another_language_emlx_and_a_lone_from():
    mail = "From {0} bei l.example  Tue Jan  2 10:00:00 2024\n"
    mail += "From: {0} bei l.example\nSubject: Docht\n\n>From\n>From hier\n\n"
    mails = [observed(one)[0] for one in found_in((mail.format("uwe") + mail.format("eva")).encode())]
    assert [(seen.author, seen.body) for seen in mails] == [("uwe", ">From\nFrom hier"), ("eva", ">From\nFrom hier")]
    emlx = f'{len(INNER)}     \n{INNER}\n<?xml version="1.0"?>\n<plist version="1.0"><dict/></plist>\n'
    assert observed(found_in(emlx.encode())[0])[0].body == "It smokes."


@pytest.mark.parametrize("sender", ["bugzilla@apache.org", "Bugzilla <b@x.example>", "AppVeyor <no-reply@x.example>"])
def test_trackers_and_builders_are_bots(sender):
    assert read(sender=sender).bot


@pytest.mark.parametrize(
    "subject", ["[PR] [lantern] Trim it", "[PR] lantern#7: Trim it", "Closed: PR lantern/#7: Trim it"]
)
def test_a_title_from_a_custom_subject_is_only_a_guess(subject):
    body = f"mira commented on PR #7:\nURL: https://github.com/{REPO}/pull/7#issuecomment-1\n\n   Yes"
    (thread,) = observed(human(WHEN, subject, body, "git@apache.org"), ThreadSeen)
    assert (thread.title, thread.title_is_cut) == ("Trim it", True)


def test_an_organisations_discussion_goes_to_the_repository_that_holds_it():
    body = "GitHub user mira created a discussion: Oil\n\nWhich?\n\nGitHub link: https://github.com/orgs/apache/discussions/7"
    assert observed(human(WHEN, "[D] Oil [lantern]", body, "git@apache.org"))[0].repo == REPO
    assert type(observed(human(WHEN, "Oil", body, "git@apache.org"))[0]) is MailSeen


def test_past_the_limits_on_lines_and_html_a_mail_is_still_read(monkeypatch):
    monkeypatch.setattr(limits, "LINES", 20)
    monkeypatch.setattr(limits, "HTML_WITH_LAYOUT", 20)
    assert read("a\n" * 50).body.count("a") == 50
    assert read("a\n" * 50, Content_Transfer_Encoding="quoted-printable").truncated
    html = "<style>p {}</style><!-- no --><p>Oil &amp;\n<b>wick</b></p><table><tr><td>a</td><td>b"
    assert read(html, Content_Type="text/html").body == "Oil & wick\n\na b"


def test_a_merged_page_without_its_description_is_the_fork_owners():
    copied = (
        "Trim the wick #7\nMerged\nines merged 1 commit into apache:main from mira:wick\n@mira\nTrim it\n1a2b3c4\n"
        "@otto\notto commented on Jan 2, 2024\nLooks right.\n"
    )
    seen = observed(Original("page", Form.PAGE, copied.encode(), Hints(repo=REPO)))
    assert (seen[1].actor, seen[2].author, seen[2].kind) == ("mira", "otto", "comment")


def test_words_that_a_rewritten_sender_encloses_keep_their_writer():
    body = f"--d\n\nNo.\n--d\nContent-Type: message/rfc822\n\n{INNER}\n--d--"
    assert (
        read(body, sender=f"Mira via dev <{DEV}>", Content_Type="multipart/mixed; boundary=d").body == f"No.\n\n{INNER}"
    )


@pytest.mark.parametrize("end", ["Short.\nThis is an automated", "Long, " * 12 + "\n" + "and more " * 8])
def test_a_persons_snippet_in_a_copied_search_page_does_not_join_the_record_before_it(end):
    records = [f"mira commented on issue #7: Trim\nURL: {PULL.url}#issuecomment-{number}\n" for number in (5, 6)]
    other = "Everyone, the vote on the release is open for another two days, so please do\nhave a look at it."
    page = f"{records[0]}{end}\n{other}\n{records[1]}Hi\n1 - 3 of 3 matches"
    assert ["vote" in seen.body for seen in observed(page, CommentSeen)] == [False, False]
