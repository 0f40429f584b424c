"""In real Chromium: a reader marks a verdict wrong, and the downloaded file corrects the run."""

import pytest

pytestmark = [pytest.mark.heavy, pytest.mark.xdist_group("browser")]

BLOCK_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked'); } })"


def test_a_mark_outlasts_paging_with_no_storage_and_corrects_the_run(user, browser):
    provider = '=a, "b"'
    rows = (f'"=q,{n}",Which code has town {n}?,K{n},"=a, ""b""",Paris\n' for n in range(4))
    user.write("given.csv", "question_id,question,reference,provider,answer\n" + "".join(rows))
    user("import given.csv --out r")
    user("render r --out site")
    address = next((user.home / "site/answers").glob("*-1.html")).as_uri()
    with browser.new_context() as context:
        context.add_init_script(BLOCK_STORAGE)
        page = context.new_page()
        page.goto(address)
        page.get_by_role("button", name="Mark verdict wrong").first.click()
        page.goto(f"{address}?again#q=town")
        page.get_by_role("button", name="Marked as correct").wait_for(timeout=5000)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download corrections").click()
        download.value.save_as(user.home / "marks.csv")
    assert "\"'=a" in user.read("marks.csv")
    user("correct r marks.csv")
    assert user.summary("r --corrected").value("accuracy", provider) == 0.25
