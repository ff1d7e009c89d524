"""One question a file. Each is a function of an input and a Job, and returns a plain result."""
