"""Whoosh, the default engine: pure Python, and fast enough for small archives.

Whoosh stores the terms, postings and columns, but `matching` combines the postings, because Whoosh's own compound
matchers give wrong answers. The index is an ordinary one, which `whoosh.index.open_dir` opens without any of this code.
"""
