"""The files of a bundle."""

MANIFEST = "manifest.json"
ITEMS = "items.parquet"
EXPLANATIONS = "explanations.parquet"
WEIGHTS = "model.safetensors"
