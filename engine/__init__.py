"""The Watchfloor engine: a typed library that never prints and knows nothing of the terminal."""
