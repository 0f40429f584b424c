"""What kind of site a page is on."""

KINDS = ("ours", "rival", "review", "forum", "social", "video", "press", "reference", "shop", "other")
