"""Per-pixel features: the published Gabor set and the multiscale context set."""
