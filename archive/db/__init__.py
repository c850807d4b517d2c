"""Database plumbing: bulk writes, locks and the schema."""
