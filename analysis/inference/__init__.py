"""Estimates, intervals and tests, with people and items both random."""
