"""The pipeline's results, as immutable, memory-mapped arrays. All can be rebuilt from the stored posts."""
