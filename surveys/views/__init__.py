"""Pages. A view reads the request, calls the domain and picks a template."""
