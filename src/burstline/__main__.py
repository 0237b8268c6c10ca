"""`python -m burstline` is the `burstline` command."""

import sys

from burstline.cli import program

if __name__ == "__main__":
    sys.exit(program())
