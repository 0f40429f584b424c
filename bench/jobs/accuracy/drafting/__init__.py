"""Questions written from documents: what the writer is asked, and which of its questions are kept."""
