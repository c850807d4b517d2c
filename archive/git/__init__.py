"""Asks the `git` program about a checkout or about the archive's own clone. It knows nothing of the database."""
