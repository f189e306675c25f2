"""The micrograph on screen, what is drawn over it, and the tools that act on it."""
