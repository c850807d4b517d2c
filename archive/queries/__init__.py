"""Every question asked of the archive. Pages, feeds, the API and commands all ask here."""
