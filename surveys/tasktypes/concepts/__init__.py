"""Correct concepts: check a model's attributes within a budget, and so change its prediction."""
