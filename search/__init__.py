"""A search library: the query language, tokens made for code, and interchangeable engines.

Start at `pipeline.find`. A query goes through five steps:

    1. parse      syntax      text to clauses; `filters` lists the filters
    2. plan       planner     clauses to a `tree` of tokens, which every engine answers
    3. retrieve   retrieval   the conversations that match; `facets` counts them
    4. rank       ranking     the likeliest of them, ordered by `scoring` against the query's `terms`
    5. highlight  highlight   the query's words, marked in texts that the caller has loaded

For indexing, `documents` and `tokens` turn an item into what one of the `engines` stores.
"""
