"""Projects, their members, and logging in."""
