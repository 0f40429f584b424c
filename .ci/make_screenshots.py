"""Take the README's pictures from the committed site. It needs Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
PICTURES = {"leaderboard": ("set-demo.html", 660), "brand": ("set-demo_visibility.html", 900)}

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for name, (page_name, height) in PICTURES.items():
        page = browser.new_page(viewport={"width": 1220, "height": height})
        page.goto((ROOT / "site" / page_name).as_uri())
        page.screenshot(path=ROOT / "docs" / f"{name}.png")
