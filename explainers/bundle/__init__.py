"""Bundles: all that a survey knows of a model. Nothing here needs torch."""
