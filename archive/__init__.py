"""The Django project: importing, storing and showing Apache list mail."""

from archive.compat import finder

finder.install()
