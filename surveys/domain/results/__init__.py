"""What a study yields: the live view, tables, the report and downloads."""
