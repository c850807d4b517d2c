"""Writes the archive: keeps originals and derives everything else from them."""
