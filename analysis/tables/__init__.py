"""Reading, checking and writing tables of answers."""
