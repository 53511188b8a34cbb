"""A page of questions about the participant, with screening, comprehension and attention checks."""
