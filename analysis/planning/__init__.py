"""The power of a study that is yet to run."""
