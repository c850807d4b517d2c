"""Nobody speaks for another."""

import pytest

from archive.parsers.mail import senders
from archive.parsers.observations import CommentSeen, CommitSeen, MailSeen
from tests.helpers import REPO, human, observed

WHEN = "2024-01-02"
COMMENT = f"mira commented on PR #7:\nURL: https://github.com/{REPO}/pull/7#issuecomment-1\n\n   +1, ship it"
RELAY = f"    [ https://issues.example/LANTERN-1 ]\n\nASF GitHub Bot commented on LANTERN-1:\n------\n\n{COMMENT}"
PUSH = (
    "This is an automated email from the ASF dual-hosted git repository.\n\nmira pushed a commit to branch main\n"
    f"in repository https://gitbox.apache.org/repos/asf/lantern.git\n\n"
    f"commit {'ab' * 20}\nAuthor: Mira <m@x.example>\n\n    Oil"
)
REVISION = "Author: mira\nDate: Tue Jan  2 10:00:00 2024\nNew Revision: 12\n\nLog:\nOil"
HOOK = {"X_Git_Repo": "lantern"}
FAILED = {"Authentication_Results": "mx.example; spf=pass; dmarc=fail (p=none) header.from=apache.org"}


@pytest.mark.parametrize(
    ("sender", "body", "headers", "kind"),
    [
        ("GitBox <git@apache.org>", COMMENT, {}, CommentSeen),
        ("mira <GIT@git.apache.org>", COMMENT, {}, CommentSeen),
        ("GitBox <gi...@apache.org>", COMMENT, {}, MailSeen),
        ("git@apache.org", COMMENT, {"Authentication_Results": "mx; dmarc=pass (not dmarc=fail)"}, CommentSeen),
        ("git@apache.org", COMMENT, FAILED, MailSeen),
        *(
            ("git@apache.org", COMMENT, {"Authentication_Results": f"mx; {results}"}, kind)
            for results, kind in {
                "spf=fail; dkim=none": MailSeen,
                "SPF=SoftFail smtp.mailfrom=apache.org": MailSeen,
                "spf=pass smtp.mailfrom=eve@notapache.org; dkim=fail header.d=apache.org": MailSeen,
                "spf=pass smtp.mailfrom=dev-return@lantern.apache.org; dkim=fail header.d=apache.org": CommentSeen,
                "spf=fail smtp.mailfrom=forwarder.example; dkim=pass header.d=apache.org": CommentSeen,
                'spf=fail smtp.mailfrom="x; dkim=pass"@evil.example': MailSeen,
                "spf=fail\nAuthentication-Results: mx; dkim=pass header.d=apache.org; dmarc=pass": MailSeen,
                "spf=none; dkim=none": CommentSeen,
                'spf=fail; dkim=pass header.d="evil.example"': MailSeen,
                "dkim=fail header.d=apache.org; spf=pass smtp.helo=evil.example": MailSeen,
                "spf=fail; dkim=pass header.d=apache.org\nReceived-SPF: fail": CommentSeen,
            }.items()
        ),
        ("git@apache.org", COMMENT, {"Received_SPF": "softfail (mx: not designated)"}, MailSeen),
        ("git@apache.org", COMMENT, {"Received_SPF": "pass"}, CommentSeen),
        ("git@apache.org", COMMENT, {"Received_SPF": "fail\nAuthentication-Results: x; spf=fail; dkim=pass"}, MailSeen),
        ("eve@people.example (<git@apache.org>)", COMMENT, {}, MailSeen),
        ("<eve@people.example>, <git@apache.org>", COMMENT, {}, MailSeen),
        ("git@apache.org\nFrom: eve@people.example", COMMENT, {}, MailSeen),
        ('"mira@people.example (via GitHub)" <git@apache.org>', COMMENT, {}, CommentSeen),
        ("GitBox", COMMENT, {}, MailSeen),
        ('"git@apache.org" <eve@people.example>', COMMENT, {}, MailSeen),
        ("gita@apache.org", COMMENT, {}, MailSeen),
        ("git@apache.org.people.example", COMMENT, {}, MailSeen),
        ("GitBox via dev <dev@lantern.apache.org>", COMMENT, {"X_Original_From": "git@apache.org"}, MailSeen),
        ("jira@apache.org", RELAY, {}, CommentSeen),
        ("ASF GitHub Bot (Jira) <eve@people.example>", RELAY, {}, MailSeen),
        ("jira@apache.org", RELAY.replace("ASF", "Eve commented on LANTERN-1:\n---\n\nASF"), {}, MailSeen),
        ("jira@apache.org", RELAY.replace(COMMENT, PUSH), {}, MailSeen),
        ("mira@apache.org", PUSH, HOOK, CommitSeen),
        ("mira@apache.org", PUSH, {}, MailSeen),
        ("mira@apache.org", PUSH, HOOK | FAILED, MailSeen),
        ("mira@people.example", PUSH, HOOK, MailSeen),
        ("mira@apache.org", REVISION, {}, CommitSeen),
        ("Eve <eve@apache.org>", REVISION, {}, MailSeen),
        ("eve@people.example", REVISION, {"X_Mailer": "svnmailer-1.0"}, MailSeen),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_the_address_decides_what_a_mail_may_say(sender, body, headers, kind):
    seen = observed(human(WHEN, "A subject", body, sender, **headers))[-1]
    assert type(seen) is kind
    assert kind is not MailSeen or seen.body == body


@pytest.mark.parametrize("name", ["mira (via GitHub)", "GitBox"])
def test_a_services_name_is_not_believed_from_another_address(name):
    assert observed(human(WHEN, "Hello", COMMENT, f'"{name}" <eve@people.example>'))[0].author == "eve"


def test_another_forges_senders_can_be_trusted(monkeypatch):
    monkeypatch.setattr(senders, "_other_forges", ())
    senders.trust(["Notify@forge.example", "@forge.example"])
    mails = [("notify@forge.example", COMMENT), ("mira@forge.example", PUSH), ("mira@forge.example", COMMENT)]
    kinds = [type(observed(human(WHEN, "A subject", body, sender, **HOOK))[-1]) for sender, body in mails]
    assert kinds == [CommentSeen, CommitSeen, MailSeen]
