"""Asking the model: separate draws, stopping early, and faults."""
