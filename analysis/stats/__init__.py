"""From the answers table to counts, and from counts to statistics."""
