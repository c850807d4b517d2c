"""Each engine stores entries and answers a query tree. See `base.Engine`."""
