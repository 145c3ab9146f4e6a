"""The pages of imports and of unplaced work."""
