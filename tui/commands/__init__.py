"""One module for each family of commands. A command is a function named as it is typed."""
