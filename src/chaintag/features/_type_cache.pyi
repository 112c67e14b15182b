"""Offers nothing to Python; see _type_cache.pxd."""
