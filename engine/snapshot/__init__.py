"""What learning publishes: immutable, memory-mapped arrays. All of it can be rebuilt from the stored posts."""
