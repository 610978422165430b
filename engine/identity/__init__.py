"""Which rows are the same post, and which version is current. Live and one-shot reading both use this."""
