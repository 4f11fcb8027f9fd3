"""`python -m codegen`: the command line, in a checkout where nothing is compiled yet."""

import sys

from .cli import main

sys.exit(main())
