"""`python -m rs_sat` is `rs-sat`."""

from rs_sat.cli.main import launch

if __name__ == "__main__":
    launch()
