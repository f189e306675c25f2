"""Images, calibration, project and model files, exports and the report."""
