"""What is analysed: expressions, Problems and Tasks. Nothing here uses a solver."""
