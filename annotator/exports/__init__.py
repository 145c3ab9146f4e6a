"""What leaves Togaki: entries, hits and labels as files, clip lists, and the feed of changes."""
