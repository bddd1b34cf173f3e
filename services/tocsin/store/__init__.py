"""Results on disk, and their exports."""
