"""The one reader of tables, whether they come from CSV files, data frames, arrays or lists."""
