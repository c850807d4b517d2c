"""Backing up, restoring, and bringing what an earlier version stored up to date."""
