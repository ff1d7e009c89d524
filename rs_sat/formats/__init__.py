"""Reading and writing files. `registry.load` is the way in; each format's reader is imported when first used."""
