"""The second workspace: grading whole images."""
