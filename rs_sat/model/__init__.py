"""What is analysed and what comes out: expressions, Problems, Tasks and results. Nothing here uses a solver."""
