"""GitHub, through the github-backup package.

`server` is what a sync calls. It runs `package` in a process of its own, which writes to a `folder`.
"""
