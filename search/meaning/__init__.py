"""Search by meaning. Only `base` can be imported without the `[meaning]` extra."""
