"""The study file: the whole design, as one validated schema."""
