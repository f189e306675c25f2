"""From a result to figures that can be signed: islands, rules, zones, the point count, the report and batches."""
