"""Decide with an AI's advice: choose a class or give a number, alone, advised, or both in turn."""
