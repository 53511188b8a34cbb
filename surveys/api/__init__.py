"""The REST API. Like a page, a route reads the request and calls the domain."""
