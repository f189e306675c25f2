"""The open project, undo and the background worker, free of Qt."""
