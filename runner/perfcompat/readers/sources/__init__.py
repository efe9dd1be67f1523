"""The places that real readers are fetched from, and the cache that keeps them."""
