"""The commands: options in, a call to the domain, text out."""
