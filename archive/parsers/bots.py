"""Which authors are programs. An admin can overrule this for any login."""

import re
from functools import lru_cache

_KNOWN = {
    "amplabjenkins",
    "appveyor",
    "appveyorbot",
    "asf-ci",
    "asfbot",
    "asfgit",
    "bugzilla",
    "bugzilla-daemon",
    "buildbot",
    "codecov",
    "codecov-commenter",
    "codecov-io",
    "copilot",
    "coveralls",
    "dependabot",
    "flinkbot",
    "github-actions",
    "hadoop qa",
    "hadoop-yetus",
    "hudson",
    "pytorchbot",
    "sonarcloud",
    "sparkqa",
}
# Only as a word of its own: "talbot" and "abbott" are people.
_BOT_WORD = re.compile(r"\[bot\]$|[-_ ](?:ci-?|ro)?bot[0-9]*$|^bot[-_]|[-_](?:ci|jenkins)$|jenkins server|apache-hbase")
_CAMEL_BOT = re.compile(r"[a-z]Bot$|CarbonDataQA")


@lru_cache(maxsize=10_000)
def is_bot(name: str) -> bool:
    folded = name.lower()
    return folded in _KNOWN or bool(_BOT_WORD.search(folded) or _CAMEL_BOT.search(name))
