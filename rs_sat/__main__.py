"""`python -m rs_sat` is `rs-sat`."""

import sys

from rs_sat.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
