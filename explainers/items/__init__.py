"""Material from a plain table of items and a model's outputs. It needs no training and no torch."""
