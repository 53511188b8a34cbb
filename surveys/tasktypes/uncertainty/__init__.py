"""Forecast the uncertainty: will the model be certain about this item? The CLUE paper's task."""
