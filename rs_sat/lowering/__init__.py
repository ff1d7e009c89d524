"""From a Task to the mappings that are valid for it, with only the worlds that matter."""
