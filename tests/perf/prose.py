"""Invented answers that cost as much to score as real ones: Markdown, names, curly quotes, and many distinct pages."""

from tests.support.made_up import WORDS

RIVALS = ("Ledgerly", "Billfox", "Tallyhouse", "Quoin Books", "Paperwren")
UNLISTED = ("Sumwise", "Orrery", "Countinghouse")
SITES = [f"www.site{number}.example" for number in range(3000)]
PAGES_OF_A_SITE = 500  # A million draws then give about 740,000 distinct addresses.
ADDRESSES = 10


class Writer:
    def __init__(self, draw, brand):
        self._draw, self._brand = draw, brand
        self._own_sites = [f"{name.split()[0].lower()}.example" for name in (brand, *RIVALS)]
        self._sentences = [self._sentence() for _ in range(2000)]

    def _sentence(self):
        words = self._draw.choices(WORDS, k=18)
        words[self._draw.randrange(18)] = self._draw.choice(["it’s", "2026", "well-known", "VAT", "(mostly)", "you"])
        return " ".join(words).capitalize() + "."

    def _paragraph(self):
        return " ".join(self._draw.sample(self._sentences, 4))

    def answer(self):
        """Give a text of about 1.9 kB, its addresses, and the brands that it names."""
        draw = self._draw
        sites = draw.sample(SITES, ADDRESSES)
        if draw.random() < 0.4:
            sites[draw.randrange(ADDRESSES)] = draw.choice(self._own_sites)
        urls = [f"https://{site}/guides/choosing-software-{draw.randrange(PAGES_OF_A_SITE)}" for site in sites]
        urls[0] += "?utm_source=engine"
        names = draw.sample([self._brand, *RIVALS, *UNLISTED], 3)
        points = [
            f"{place}. **{name}**: Many firms choose {name} first. {self._paragraph()} [more]({url})"
            for place, (name, url) in enumerate(zip(names, urls, strict=False), 1)
        ]
        return "\n".join([self._paragraph(), "", "### The best", *points]), urls, names
