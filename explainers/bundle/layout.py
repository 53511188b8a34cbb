"""The files of a bundle, and the names of their columns."""

MANIFEST = "manifest.json"
ITEMS = "items.parquet"
AIDS = "aids.parquet"
WEIGHTS = "model.safetensors"
ATTACHED = "attached.parquet"  # lists the files that a plain table's cells name
ATTACHED_FOLDER = "attached"  # holds them, each under its SHA-256
EXPLANATIONS = "explanations.parquet"  # format 1 has it in place of AIDS


def value_column(name: str) -> str:
    """Where a column of the items is stored. The prefix keeps it apart from the bundle's own."""
    return f"column:{name}"


def text_column(name: str) -> str:
    """Where a number's text is stored, if that isn't the number at its column's decimals."""
    return f"text:{name}"
