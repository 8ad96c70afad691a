"""What every layer shares: labels, typed records, point estimates, digests and errors."""
