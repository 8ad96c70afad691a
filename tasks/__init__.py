"""The persona task, and the jobs that it asks about."""
