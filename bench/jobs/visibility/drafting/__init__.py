"""Drafting a brand's question file from its site: what the writer is shown, the checks on its replies, and the YAML."""
