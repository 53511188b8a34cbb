"""What both forecasting tasks share: labelled context items, then questions about new items."""
