"""From estimates to sections: what is said, and what may be shown."""
