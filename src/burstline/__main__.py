"""`python -m burstline` is the `burstline` command."""

import sys

from burstline.cli import main

if __name__ == "__main__":
    sys.exit(main())
