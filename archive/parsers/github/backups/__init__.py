"""Backups of GitHub, as github-metadata-backup and python-github-backup write them.

A file holds a whole thread, and is written anew whenever anything in it changes. So it is not stored whole: `files`
cuts it into pieces, a piece that is stored already costs nothing, and `pieces` reads one.
"""
