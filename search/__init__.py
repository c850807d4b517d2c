"""A search library: the query language, tokens made for code, and interchangeable engines."""
