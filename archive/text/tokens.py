"""The tokens in GitHub's notification mail. Whoever has one can comment, or unsubscribe, in its owner's name."""

import re

_DOMAIN = b"reply.github.com"
# Quoted-printable may break a line inside one.
_SECRET = rb"(?:=\r?\n|[\w=-]){1,400}+"
_IN_AN_ADDRESS = re.compile(
    rb"((?:reply|unsub)(?:\+|%%2B)|(?<![\w=-])reply-)%b(?=(?:@|%%40| at )reply\.github\.com)" % _SECRET, re.IGNORECASE
)
_IN_A_LINK = re.compile(
    rb"(github\.com/notifications/(?:unsubscribe(?:-auth|/one-click)?|beacon)/|email_token=(?:3D)?)%b" % _SECRET
)


def without_reply_tokens(data: bytes) -> bytes:
    return _IN_AN_ADDRESS.sub(rb"\1removed", data) if _DOMAIN in data else data


def text_without_reply_tokens(text: str) -> str:
    if _DOMAIN.decode() not in text:
        return text
    return without_reply_tokens(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def without_tokens(part: bytes, mail: bytes) -> bytes:
    """For a mail, or a decoded part of it. Links go only from GitHub's own: one quoted in a comment is public there."""
    part = without_reply_tokens(part)
    return _IN_A_LINK.sub(rb"\1removed", part) if _DOMAIN in mail else part


def mail_without_tokens(mail: bytes) -> bytes:
    return without_tokens(mail, mail)
