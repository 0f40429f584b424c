"""The half that spends: it plans, asks, reads and judges."""
