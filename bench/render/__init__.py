"""The half that is offline: stored answers in, the same pages out."""
