"""What the report describes beside its main result."""
