"""Short, stable keys for texts."""

from hashlib import blake2b


def hash64(text: str) -> int:
    """A signed 64-bit key that is the same in every process."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)
