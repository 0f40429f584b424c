import pytest

from bench.text.links import parse_link
from bench.text.site_kinds import is_platform, usual_kind

ADDRESSES = {
    "review": "g2.com/x uk.trustpilot.com tripadvisor.co.uk capterra.com.au reviews.example mattress-reviews.example",
    "forum": "old.reddit.com/r/x forum.a.example community.a.example a.example/de/forum/1 news.ycombinator.com",
    "social": "x.com/a de.linkedin.com/in/a someone.substack.com",
    "video": "youtu.be/a m.youtube.com/watch",
    "press": "bbc.co.uk/news news.example/a news.a.example lemonde.fr",
    "reference": "de.wikipedia.org/wiki/A irs.gov www.gov.uk/vat mit.edu ox.ac.uk impots.gouv.fr a.example/wiki/B",
    "shop": "amazon.de/dp/1 amazon.co.jp smile.amazon.com shop.a.example a.example/shop/b",
    "other": """preview.example newsletter.a.example workshop.example notreddit.com reddit.com.a.example amazon.example
        a.example/news/b a.example/reviews a.example/forum-shopping aws.amazon.com avis.com gov.example 127.0.0.1""",
}


@pytest.mark.parametrize("kind", ADDRESSES)
def test_a_site_has_its_usual_kind(kind):
    addresses = ADDRESSES[kind].split()
    assert {each: usual_kind(parse_link(f"https://{each}")) for each in addresses} == dict.fromkeys(addresses, kind)


def test_a_platform_is_known_by_its_name_in_prose():
    platforms = ["G2", "Capterra", "Reddit's", "YouTube", "Forbes Advisor", "Wikipedia", "r/smallbusiness", "G2.com"]
    platforms += ["The New York Times", "The Verge", "Stack Overflow", "Stiftung Warentest", "Which?", "Le Monde"]
    others = ["Amazon", "eBay", "amazon.de", "Whirlpool", "Redditch", "Forbes Dental", "Google", "Notion", "", "News"]
    assert list(filter(is_platform, others + platforms)) == platforms
