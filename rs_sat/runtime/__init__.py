"""Child processes: the one place that deals with limits, Ctrl-C and crashes of native code."""
