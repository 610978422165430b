"""Which rows are the same post, and which version of it stands. Live and one-shot reading both go through here."""
