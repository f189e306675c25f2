"""What lies behind `files.images`: decoders, canonical pixels, instrument metadata and data bars."""
