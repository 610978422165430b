"""What is happening, each thing once: which posts state a fact, which say the same, and the order that tells most."""
