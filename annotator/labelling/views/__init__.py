"""The pages of labelling, a module for each subject."""
