"""The Django app: design, participation, recruiting and the API."""
