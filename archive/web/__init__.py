"""The site: pages, feeds, the API, the admin and the middleware around them."""
