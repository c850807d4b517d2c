"""The tokens in GitHub's notification mail. Whoever has one can comment, or unsubscribe, in its owner's name."""

import re

_TOKEN = re.compile(
    rb"((?:reply|unsub)(?:[+-]|%2B))[\w=-]{1,400}(?=(?:@|%40| at )reply\.github\.com)"
    rb"|(github\.com/notifications/(?:unsubscribe(?:-auth|/one-click)?|beacon)/)[\w=-]{1,400}",
    re.IGNORECASE,
)


def without_reply_tokens(data: bytes) -> bytes:
    # These are far quicker to look for.
    if b"reply.github.com" not in data and b"github.com/notifications/" not in data:
        return data
    return _TOKEN.sub(rb"\1\2removed", data)


def text_without_reply_tokens(text: str) -> str:
    if "reply.github.com" not in text and "github.com/notifications/" not in text:
        return text
    return without_reply_tokens(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")
