"""What people read: the page, its sentences, and the terminal's summary."""
