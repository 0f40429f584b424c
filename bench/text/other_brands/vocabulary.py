"""Words that have a capital in answers and yet are no brands. All are compared without case or accents."""

from functools import lru_cache

from bench.text.common_words import GRAMMAR, is_generic, may_be_brand
from bench.text.folding import folded


@lru_cache(maxsize=2**16)
def plain(text: str) -> str:
    return folded(text).casefold()


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in plain(text).split())


PLACES = _words("""
    africa america americas asia europe oceania scandinavia latin_america middle_east north south east west northern
    southern eastern western united_states united_kingdom great_britain britain england scotland wales ireland
    argentina australia austria belgium brazil bulgaria canada chile china colombia croatia czechia denmark egypt
    estonia finland france germany greece hungary iceland india indonesia israel italy japan kenya korea luxembourg
    malaysia mexico morocco netherlands new_zealand nigeria norway pakistan peru philippines poland portugal romania
    russia saudi_arabia singapore spain sweden switzerland taiwan thailand turkey ukraine vietnam alabama alaska
    arizona california carolina colorado delaware florida georgia hawaii illinois massachusetts michigan minnesota
    nevada new_jersey new_york ohio oregon pennsylvania texas utah virginia washington ontario quebec amsterdam athens
    atlanta austin bangkok barcelona beijing berlin birmingham boston bristol brussels chicago copenhagen dallas delhi
    denver dubai dublin edinburgh glasgow hong_kong houston istanbul leeds lisbon liverpool london los_angeles madrid
    manchester melbourne miami milan montreal mumbai munich oslo paris prague rome san_diego san_francisco seattle
    seoul shanghai silicon_valley stockholm sydney tokyo toronto vancouver vienna warsaw
    deutschland österreich schweiz europa frankreich spanien italien bayern hamburg münchen köln frankfurt stuttgart
    düsseldorf leipzig wien allemagne espagne italie belgique suisse états-unis royaume-uni lyon marseille bordeaux
    lille toulouse londres españa alemania francia italia estados_unidos reino_unido latinoamérica valencia sevilla
    american arabic asian australian british canadian chinese danish dutch english european french german greek hindi
    indian irish italian japanese korean mediterranean mexican nordic polish portuguese russian scandinavian scottish
    spanish swedish swiss turkish deutsch englisch
""")
DATES = _words("""
    january february march april may june july august september october november december jan feb aug sept oct nov dec
    monday tuesday wednesday thursday friday saturday sunday mondays fridays saturdays sundays christmas easter
    black_friday valentine januar februar märz mai juni juli oktober dezember montag dienstag mittwoch donnerstag
    freitag samstag sonntag
""")
# Standards, public bodies and the technology that every product runs on.
IN_PASSING = _words("""
    ach ada ai api aml apr b2b b2c bnpl cbct ccpa ceo cfo cpa crm csv dsgvo edp edt erp eu eur faq fca fda fdic gaap gbp
    gdpr gkv gobd gps gst hipaa hmo hmrc hr html iban ifrs irs iso it iva json kmu kpi kyc llm mfa mtd nhs ocr paye pci
    pdf pkv pme pos ppo rgpd roi saas saml sdk seo sepa sla sme sms soc sql ssl tpe tüv tva uae uk us usa usb usd vpn
    android bluetooth chrome chromebook excel firefox gmail ios ipad ipados iphone linux mac macbook macos outlook
    powerpoint safari ubuntu wi-fi wifi windows word whatsapp internet javascript python java app_store google_play
    play_store apple_pay google_pay google_sheets google_drive google_docs google_calendar google_workspace
    microsoft_excel microsoft_office microsoft_365 office_365 making_tax_digital companies_house open_banking
    medicare medicaid bafin elster urssaf hacienda seguridad_social sécurité_sociale eau_de_parfum eau_de_toilette
    eau_de_cologne extrait_de_parfum
""")
# The first or last word of a place, a law or a public body.
NOT_A_FIRM = _words("""
    act agreement association authority avenue award awards board coast commission council county department directive
    district island islands law lane ministry ombudsman park region regulation regulations road scheme station street
    university valley agence agencia ministère ministerio universidad université ley loi rue calle
""")
FIRST_NAMES = _words("""
    adam alex alice amy ana andrea andrew anna anne antonio ben carlos carmen chris christian claire daniel david elena
    emily emma eric francis françois hans helen jacques james jan jane javier jean jennifer jessica john jose juan julia
    karen klaus laura linda lisa luis maria marie mark martin mary matthew michael michel mike olivier paul pedro peter
    pierre priya rachel richard robert sam sara sarah sophie stefan steve susan thomas tom william
""")
OPENERS = GRAMMAR | _words("""
    among best buy call choose compare consider contact go look overall pick see skip start top try use visit
    als am an auch auf bei beim da dagegen daneben dann dem den des diese dieser einen für ihr ihre im in mit nach neben
    oder ob sowohl und von während wenn wer wie zu zum zur avec chez choisissez dans de des du en enfin et ou par parmi
    pour si sur vous al con del elige entre para por tanto también y
""")
_ORDINARY = _words("""
    accessibility affordable alternatives area automation autumn base bottom budget-friendly casual citrus claim claims
    climate comfort con concentration cons convenience cosmetic daily day deductible dental dentist emergency evening
    everyday experience fall floral fragrance gold health heart honorable honourable hours insurance insurer integration
    integrations level long longevity luxury max mention mentions method mid-range n/a niche night occasion ok part
    perfume platinum pro pros projection question range recommendation recommendations recommended reputation runner-up
    scale scent score season sillage silver size skin spring step steps style summer table target ultimate unlimited
    varies winter woody bronze additional alternative bonus considerations disclaimer factors further insights learn
    overview popular read reference references related resources specs steps takeaways thoughts update
    atelier banco banque cabinet casa clinic clinica clinique groupe grupo hotel maison praxis restaurant
    anbieter angebot app beitrag beiträge beratung bereich betrieb bedarf bewertung blick daten einsatz euro fall fazit
    firma firmen frage fragen funktion funktionen hinweis jahr jahre kosten kunden kundenservice leistung leistungen
    monat nutzer produkt programm rechnungen schutz selbstständige stärken schwächen steuer steuerberater tarif tarife
    test testsieger tipp tipps unternehmen vergleich versicherer vertrag vorteil wahl zielgruppe ja nein
    avantages avis budget conseil conseils critère critères fonctionnalités garanties gratuit idéal marque meilleur nom
    non offre oui points résumé tarif calidad características cobertura conclusión consejo consejos empresa gratis
    marca mejor nombre opción opciones resumen sí ventajas
""")
_ORDINARY_ENDINGS = (
    *("ung", "ungen", "heit", "heiten", "keit", "keiten", "schaft", "itat", "tionen", "tions", "ments", "ities"),
    *("cion", "ciones", "idad", "miento", "ilite", "ability", "able", "ized", "ised"),
)


@lru_cache(maxsize=2**16)
def is_ordinary(word: str) -> bool:
    """Whether a word, or each part of a hyphenated one, is of the kind that heads a list or names a plan."""
    word = plain(word)
    if word in _ORDINARY or word in OPENERS or is_generic(word) or not may_be_brand(word) or not word[:1].isalpha():
        return word[:1].isalpha() or not any(map(str.isalpha, word))
    if "-" in word:
        return all(is_ordinary(part) or part in IN_PASSING for part in word.split("-") if part)
    return len(word) > 7 and word.endswith(_ORDINARY_ENDINGS)
