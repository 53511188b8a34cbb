"""A participant's way through a study: joining, answering and leaving."""
