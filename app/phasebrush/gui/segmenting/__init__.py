"""The segmenting page, and one controller for each thing that the user does on it."""
