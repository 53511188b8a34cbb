"""A project's uploads and bundles."""
