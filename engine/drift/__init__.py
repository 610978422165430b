"""How the words around the seed change over time, and the topics that words form."""
