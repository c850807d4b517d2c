"""Which authors are programs, by their names. An admin can overrule this for any login.

A backup says which accounts are GitHub Apps. But mail does not, and many programs use ordinary accounts.
"""

import re
from functools import lru_cache

_KNOWN = {
    "amplabjenkins",
    "appveyor",
    "appveyorbot",
    "asf-ci",
    "asfbot",
    "asfgit",
    "bitcoinpulltester",
    "blueorangutan",
    "bors",
    "bugzilla",
    "bugzilla-daemon",
    "buildbot",
    "claassistant",
    "codecov",
    "codecov-commenter",
    "codecov-io",
    "copilot",
    "coveralls",
    "dependabot",
    "elasticmachine",
    "flinkbot",
    "github-actions",
    "googlebot",
    "hadoop qa",
    "hudson",
    "miss-islington",
    "msftclas",
    "pep8speaks",
    "pulsarbot",
    "pytorchbot",
    "rust-highfive",
    "rust-log-analyzer",
    "rust-timer",
    "rustbot",
    "sonarcloud",
    "sparkqa",
    "the-knights-who-say-ni",
    "travisbot",
    "ursabot",
}
# Only as a word of its own: "talbot" and "abbott" are people.
_BOT_WORD = re.compile(
    r"\[bot\]$|[-_ ](?:ci-?|ro)?bot[0-9]*$|^bot[-_]|[-_](?:ci|jenkins|yetus)$|jenkins server|apache-hbase"
)
_CAMEL_BOT = re.compile(r"[a-z]Bot$|CarbonDataQA")


@lru_cache(maxsize=10_000)
def is_bot(name: str) -> bool:
    folded = name.lower()
    return folded in _KNOWN or bool(_BOT_WORD.search(folded) or _CAMEL_BOT.search(name))
