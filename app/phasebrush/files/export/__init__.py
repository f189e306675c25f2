"""What an export writes: pictures for each field, tables and the report."""
