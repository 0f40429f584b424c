"""Take the README's pictures from the committed site and the demo's runs. It needs Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import askbench

ROOT = Path(__file__).parents[1]
PICTURES = {"leaderboard": ("set-demo.html", 660), "brand": ("set-demo_visibility.html", 900)}

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for name, (page_name, height) in PICTURES.items():
        page = browser.new_page(viewport={"width": 1220, "height": height})
        page.goto((ROOT / "site" / page_name).as_uri())
        page.screenshot(path=ROOT / "docs" / f"{name}.png")
    page = browser.new_page(viewport={"width": 760, "height": 1000})
    page.set_content(askbench.load(ROOT / "runs/demo/brand/*").report(ROOT / "runs/demo/client.html", client=True))
    page.emulate_media(media="print")
    page.add_style_tag(content="body { padding: 28px; } .sheet + .sheet { display: none; }")
    page.locator("body").screenshot(path=ROOT / "docs/client.png")
