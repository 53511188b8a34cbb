"""Links to a study, and Prolific."""
