"""All that faces the terminal: the commands and the console."""
