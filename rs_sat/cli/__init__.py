"""The command line: flags, streams and progress. The commands themselves are listed in `rs_sat.commands`."""
