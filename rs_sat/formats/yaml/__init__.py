"""Our own Problem and Task files."""
