"""From a report to files and the terminal. Writers compute nothing."""
