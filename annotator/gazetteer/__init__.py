"""The places that install with the product, and the name and area that a passage is about. No Django."""
