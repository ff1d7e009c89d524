"""Many analyses of one input, put together as a table, a page or a grid."""
