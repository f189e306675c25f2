"""The project in the window: its file, its list of fields, its model and its specimen."""
