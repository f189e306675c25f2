"""Building blocks for PDF reports. Heavy: import only when a report is written."""
