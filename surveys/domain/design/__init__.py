"""A study before people see it: its draft, its items, its check and its opening."""
