import sys

from phasebrush.cli.main import main

sys.exit(main())
