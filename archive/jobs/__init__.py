"""Work that is done in the background: the jobs, and the worker that runs them."""
