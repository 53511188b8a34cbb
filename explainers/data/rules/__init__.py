"""What makes a changed row possible: limits on each column, and ties between columns."""
