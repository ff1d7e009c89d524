"""One file for each solver library, imported on first use. Callers run them in a process that can be killed."""
