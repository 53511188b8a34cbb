"""The rules, as plain functions that pages, the API, commands and workers all call."""
