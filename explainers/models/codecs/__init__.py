"""Codecs translate between what people read (*values*) and what networks read (*inputs*)."""
