"""What participants see: the wording, and the forms of items and explanations."""
