"""An answer rewritten for the Markdown converter, so that it formats only what is plainly markup."""
