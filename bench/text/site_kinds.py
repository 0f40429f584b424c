"""What kind of site a page is on, by lists of well-known sites and then by cues in the address."""

import re
from functools import lru_cache

from bench.text.folding import folded
from bench.text.links import Link, site_of

KINDS = ("ours", "rival", "review", "forum", "social", "video", "press", "reference", "shop", "other")

# A domain covers its subdomains, and the longest one wins. `name.*` stands for .com and every country's ending.
_SITES = {
    "review": """
        alternativeto.net angi.com appvizer.* avis-verifies.com avvo.com bankrate.com bbb.org capterra.* check24.de
        checkatrade.com choice.com.au clutch.co comparethemarket.com comparis.ch consumeraffairs.com
        consumerreports.org defaqto.com doctoralia.* dpreview.com edmunds.com ekomi.* feefo.com financesonline.com
        finanztip.de finder.com fragrantica.* g2.com g2crowd.com gartner.com getapp.* glassdoor.* gocompare.com
        goodfirms.co goodreads.com healthgrades.com holidaycheck.* idealo.* itreview.jp jameda.de kakaku.com
        kununu.com lesfurets.com lesnumeriques.com moneysavingexpert.com moneysupermarket.com nerdwallet.com ocu.org
        omr.com otzovik.com parfumo.* peerspot.com producthunt.com productreview.com.au provenexpert.com
        quechoisir.org rastreator.com reclameaqui.com.br reviews.io rtings.com saasworthy.com sitejabber.com
        softwareadvice.* sourceforge.net tabelog.com test.de testberichte.de thewirecutter.com tripadvisor.*
        trustedshops.* trustpilot.* trustradius.com uswitch.com verivox.de which.co.uk yelp.* zocdoc.com cosme.net
    """,
    "forum": """
        4chan.org 5ch.net askubuntu.com basenotes.com bogleheads.org chiebukuro.yahoo.co.jp dcard.tw flyertalk.com
        forocoches.com groups.google.com gutefrage.net indiehackers.com kin.naver.com lobste.rs mumsnet.com
        news.ycombinator.com ptt.cc quora.com redd.it reddit.com serverfault.com stackexchange.com stackoverflow.com
        superuser.com tieba.baidu.com whirlpool.net.au zhihu.com
    """,
    "social": """
        ameblo.jp blog.naver.com bsky.app discord.com discord.gg facebook.com fb.com instagram.com linkedin.com
        mastodon.social medium.com nextdoor.* note.com pinterest.* snapchat.com substack.com t.me threads.com
        threads.net tumblr.com twitter.com vk.com weibo.com x.com xiaohongshu.com xing.com
    """,
    "video": """
        bilibili.com dailymotion.com douyin.com nicovideo.jp rumble.com rutube.ru tiktok.com twitch.tv vimeo.com
        youku.com youtu.be youtube-nocookie.com youtube.com
    """,
    "press": """
        abc.net.au aljazeera.com allure.com apnews.com arstechnica.com asahi.com axios.com bbc.co.uk bbc.com bild.de
        bloomberg.com businessinsider.* businesswire.com byrdie.com cbc.ca cbsnews.com chip.de cnbc.com cnet.com
        cnn.com computerbild.de corriere.it cosmopolitan.com dailymail.co.uk derstandard.at economist.com
        elconfidencial.com elle.* elmundo.es elpais.com engadget.com entrepreneur.com esquire.com expansion.com
        fastcompany.com faz.net finance.yahoo.com focus.de forbes.* fortune.com foxnews.com ft.com globo.com
        goodhousekeeping.com gq-magazine.co.uk gq.com handelsblatt.com harpersbazaar.com heise.de huffpost.com
        inc.com independent.co.uk indiatimes.com itmedia.co.jp latimes.com lavanguardia.com lefigaro.fr lemonde.fr
        leparisien.fr lesechos.fr marieclaire.* mashable.com nbcnews.com nhk.or.jp nikkei.com npr.org nytimes.com
        nzz.ch pcmag.com pcworld.com prnewswire.com prtimes.jp repubblica.it reuters.com scmp.com smh.com.au
        spiegel.de sueddeutsche.de t3n.de tagesschau.de techcrunch.com techradar.com telegraph.co.uk theguardian.com
        thehindu.com thetimes.co.uk thetimes.com theverge.com time.com tomsguide.com usatoday.com usnews.com
        venturebeat.com vogue.* washingtonpost.com welt.de wired.com wsj.com xataka.com yomiuri.co.jp zdnet.* zeit.de
    """,
    "reference": """
        admin.ch archive.org arxiv.org baike.baidu.com britannica.com bund.de canada.ca crunchbase.com
        developer.mozilla.org doi.org duden.de europa.eu fandom.com gov.uk healthline.com investopedia.com iso.org
        jstor.org kotobank.jp larousse.fr mayoclinic.org merriam-webster.com nature.com nhs.uk researchgate.net
        scholar.google.com sciencedirect.com service-public.fr statista.com webmd.com wikidata.org wikihow.com
        wikimedia.org wikipedia.org wikivoyage.org wiktionary.org
    """,
    "shop": """
        alibaba.com aliexpress.* allegro.pl amazon.* amzn.to apps.apple.com argos.co.uk asos.com bestbuy.* bol.com
        boots.com cdiscount.com costco.* currys.co.uk douglas.de ebay.* elcorteingles.es etsy.com flipkart.com
        fnac.com homedepot.* ikea.com jd.com johnlewis.com lazada.* macys.com mediamarkt.* mercadolibre.*
        mercadolivre.com.br mercari.com myshopify.com newegg.com nordstrom.com notino.* otto.de ozon.ru
        play.google.com rakuten.* sephora.* shopee.* shopping.yahoo.co.jp taobao.com target.com temu.com tmall.com
        ulta.com walmart.* wayfair.* zalando.*
    """,
    "other": "aws.amazon.com business.linkedin.com developer.amazon.com",
}
_KIND_OF_SITE = {site: kind for kind, sites in _SITES.items() for site in sites.split()}
_USUAL_ENDING = re.compile(r"com|(?:(?:com?|ne|or)\.)?(?!ai|io|co$|me|tv)[a-z]{2}")

# Each must be a whole label of the host.
_HOST_CUES = {
    "forum": "forum forums foro foros community communities communaute comunidad discuss discussions discourse bbs",
    "review": "review reviews bewertungen erfahrungen avis opiniones recensioni",
    "video": "video videos",
    "press": "news magazine nachrichten noticias actualites zeitung",
    "reference": "wiki encyclopedia dictionary",
    "shop": "shop store boutique tienda",
}
_KIND_OF_LABEL = {label: kind for kind, labels in _HOST_CUES.items() for label in labels.split()}
# In a site's own name these are as often a firm: a car hirer, a community bank, a video agency.
_ONLY_AS_SUBDOMAIN = frozenset({"avis", "community", "communities", "communaute", "comunidad", "video", "videos"})
_PUBLIC_BODY = re.compile(r"\.(?:gov|edu|mil|int|(?:gov|edu|ac|gouv|gob|go|govt|gv|gc)\.[a-z]{2})$")
# Only a path's first part counts, after any language. A firm's own /news and /reviews are neither press nor reviews.
_PATH_CUE = re.compile(
    r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?/(?:"
    r"(?P<forum>forums?|foros?|threads|(?:viewtopic|showthread)\.php)|(?P<reference>wiki)|(?P<shop>shop)"
    r")(?:/|$)",
    re.IGNORECASE,
)

# Names that their domains do not spell, and those whose domains spell an everyday word or another firm.
_OTHER_NAMES = """
    hackernews newyorktimes nyt wallstreetjournal financialtimes guardian times wirecutter associatedpress
    betterbusinessbureau stiftungwarentest finanztest ufcquechoisir googlereviews googlemaps googlebusinessprofile
    usnewsworldreport derspiegel diezeit frankfurterallgemeine suddeutschezeitung gartnerpeerinsights yahoofinance
"""
_NOT_NAMES = "abc admin archive blog choice developer finance focus groups kin nature news note rumble t test whirlpool"
_PLATFORMS = frozenset(
    site.partition(".")[0].replace("-", "") for site, kind in _KIND_OF_SITE.items() if kind not in ("shop", "other")
).union(_OTHER_NAMES.split()) - frozenset(_NOT_NAMES.split())
_SECTION = re.compile(r"(?:'s)?(?: (?:advisor|reviews?|magazine|news|forums?|groups?|shorts|uk|us))?[?!]?$")


def usual_kind(link: Link) -> str:
    """The kind of site that a page is on, for anyone: never `ours` or `rival`."""
    return kind_of_host(link.host) or kind_by_path(link.path)


def kind_by_path(path: str) -> str:
    cue = _PATH_CUE.match(path)
    return str(cue.lastgroup) if cue else "other"


def is_platform(name: str) -> bool:
    """Whether a name is that of a well-known review site, forum, social or video site, paper or reference work."""
    name = _SECTION.sub("", folded(name.strip(" ®™")).casefold(), count=1)
    if re.fullmatch(r"/?r/\w+", name):
        return True
    if re.fullmatch(r"[\w-]+(?:\.[\w-]+)+", name) and (kind := _listed_kind(name)):
        return kind not in ("shop", "other")
    letters, bare = (re.sub(r"\W", "", each) for each in (name, name.removeprefix("the ")))
    return not _PLATFORMS.isdisjoint((letters, bare, f"the{bare}"))


@lru_cache(maxsize=2**17)
def kind_of_host(host: str) -> str | None:
    site = site_of(host)
    subdomains = host.removesuffix(site).split(".")
    if any(_KIND_OF_LABEL.get(label) == "forum" for label in subdomains):  # Even that of a paper or a shop.
        return "forum"
    if kind := _listed_kind(host):
        return kind
    if _PUBLIC_BODY.search(f".{host}"):
        return "reference"
    name, _, ending = site.partition(".")
    own_words = [word for word in (name.rpartition("-")[2], ending) if word not in _ONLY_AS_SUBDOMAIN]
    return next((_KIND_OF_LABEL[word] for word in (*subdomains, *own_words) if word in _KIND_OF_LABEL), None)


def _listed_kind(host: str) -> str | None:
    labels = host.split(".")
    for start in range(len(labels) - 1):
        if kind := _KIND_OF_SITE.get(".".join(labels[start:])):
            return kind
    name, _, ending = site_of(host).partition(".")
    return _KIND_OF_SITE.get(f"{name}.*") if _USUAL_ENDING.fullmatch(ending) else None
