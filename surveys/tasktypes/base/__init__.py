"""What every task type provides, and the tools that they share."""
