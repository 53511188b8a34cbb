"""Work that is too heavy for the web process: its kinds, its queues and its results."""
