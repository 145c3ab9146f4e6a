"""The pages of exports and of clip lists."""
