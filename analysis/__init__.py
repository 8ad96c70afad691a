"""From logs to the answers table, its statistics, and the report."""
