"""Printing a page to PDF through a browser that is already installed."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.errors import UserError

ON_THE_PATH = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "chrome",
    "msedge",
)
ON_A_MAC = ("Google Chrome", "Microsoft Edge", "Chromium")
ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
BY_HAND = "give an --out that ends in .html, open that file in any browser, and print it to PDF."
TIMEOUT = 120


def find_browser() -> str:
    programs = (os.environ.get(name) for name in ("ProgramFiles", "ProgramFiles(x86)", "LocalAppData"))
    candidates = [
        *ON_THE_PATH,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ON_A_MAC),
        *(str(Path(folder, name)) for folder in programs if folder for name in ON_WINDOWS),
    ]
    if found := next(filter(None, map(shutil.which, candidates)), None):
        return found
    raise UserError(f"A PDF needs Chrome, Edge or Chromium, and none was found. Install one; or {BY_HAND}")


def printed(html: str, browser: str) -> bytes:
    # Not in the system's temporary folder, which a browser that is packaged as a snap cannot see.
    with TemporaryDirectory(prefix="askbench-", dir=Path.cwd(), ignore_cleanup_errors=True) as folder:
        page, pdf = Path(folder, "report.html"), Path(folder, "report.pdf")
        page.write_text(html, encoding="utf-8", errors="replace")
        options = ["--headless", "--disable-gpu", "--no-first-run", "--no-pdf-header-footer"]
        options += ["--disable-background-networking", f"--user-data-dir={folder}/profile", f"--print-to-pdf={pdf}"]
        if os.name == "posix" and os.geteuid() == 0:  # It refuses to start as root otherwise. The page has no script.
            options.append("--no-sandbox")
        try:
            subprocess.run([browser, *options, page.as_uri()], capture_output=True, timeout=TIMEOUT, check=False)
            return pdf.read_bytes()
        except (OSError, subprocess.TimeoutExpired):
            raise UserError(f"{Path(browser).name} did not print the report. Instead, {BY_HAND}") from None
