"""From rows to estimates and comparisons."""
