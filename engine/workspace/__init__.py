"""The folder that an engine and its consoles share, and its SQLite databases of posts and decisions."""
