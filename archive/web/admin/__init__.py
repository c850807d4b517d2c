"""The admin: what was imported, the jobs, and the decisions that change what is shown.

It lists no derived table, so it is as quick on a large archive as on a small one.
"""
