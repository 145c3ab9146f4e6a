"""The pages of imports, of unplaced work, and of exports."""
