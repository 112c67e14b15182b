"""Offers nothing to Python; see _runtime.pxd."""
