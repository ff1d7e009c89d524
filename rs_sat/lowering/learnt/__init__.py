"""Tasks whose step from concepts to labels is trained too, so that only what a mapping merges matters."""
