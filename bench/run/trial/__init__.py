"""Trying a provider or a model with one small call, through the adapters and the transport that a run uses."""
