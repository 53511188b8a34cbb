"""The explanation methods. `registry` lists them, and `problem` is their interface."""
