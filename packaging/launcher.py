"""Where the standalone bundle starts."""

import os
import sys
from pathlib import Path

from platformdirs import user_cache_path

from phasebrush.cli.main import main

# Never cache inside the bundle, which may be read-only or signed. numba stamps its cache with the executable's
# contents, so the two Windows programs would keep throwing out a shared one.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("phasebrush", False) / Path(sys.executable).stem))

if sys.platform == "linux":  # a PDF viewer or file manager started from here must not load the bundle's libraries
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

sys.exit(main())
