"""The command line: a module per command, with its arguments, its steps in order and its printing."""
