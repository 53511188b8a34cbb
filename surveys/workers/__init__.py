"""What runs in a worker, and never in the web process."""
