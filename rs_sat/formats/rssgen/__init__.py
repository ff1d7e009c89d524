"""The configuration files of RSBench's data generator."""

from rs_sat.formats.rssgen.generators import read

__all__ = ["read"]
