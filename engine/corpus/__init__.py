"""Posts as arrays: their distinct texts, their words, and the stories that group their copies."""
