"""What is on disk: tables, question files and run folders."""
