"""A short fingerprint of a text, the same on every machine."""

from hashlib import blake2b


def digest(text: str) -> str:
    """Return 16 hex digits that stand for `text`."""
    # A reply that was cut inside an emoji can end in half a surrogate pair.
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def roll(*parts: object) -> int:
    """A number that looks random but depends only on `parts`. It fits any provider's seed."""
    return int(digest(repr(parts)), 16) % (2**31 - 1)
