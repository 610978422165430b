"""The folder that an engine and its consoles share, and the SQLite databases in it that hold the truth."""
