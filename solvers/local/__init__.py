"""The `local/` provider: a transformers model in this process, which streams and stops early."""
