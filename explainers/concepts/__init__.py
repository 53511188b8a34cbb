"""Attribute (concept) models, X -> A -> y, and correcting their attributes (Tang, Uy and Hsu)."""
