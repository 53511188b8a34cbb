"""Built-in datasets, and readers for the researcher's own."""
