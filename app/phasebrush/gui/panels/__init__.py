"""The panels around the canvas. Each emits what the user wants and has setters for what is so."""
