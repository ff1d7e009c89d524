"""`python -m rs_sat.count` is `rs-sat count`."""

from rs_sat.cli.main import launch

if __name__ == "__main__":
    launch("count")
