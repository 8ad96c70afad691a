"""From logs and users' tables to the answers table."""
