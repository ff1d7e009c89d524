"""`python -m rs_sat.count` is `rs-sat count`."""

import sys

from rs_sat.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["count", *sys.argv[1:]]))
