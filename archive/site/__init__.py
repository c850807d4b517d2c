"""Settings, root URLs and the WSGI application."""
