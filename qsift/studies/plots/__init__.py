"""Figures, one module for each part of the product. Each function returns a `Figure`."""
