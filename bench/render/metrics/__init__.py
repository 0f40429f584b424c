"""From one answer to its values."""
