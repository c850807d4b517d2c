"""The admin's decisions: what is public, what is removed, and which names belong together."""
