"""Offers nothing to Python; see runtime.pxd."""
