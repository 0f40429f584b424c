"""The standard codes of countries and languages, and the nearest that a vendor takes."""

from collections.abc import Mapping

_LANGUAGES = """
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo
    es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka
    kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng
    nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su
    sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
"""
LANGUAGES = frozenset(_LANGUAGES.split())

_NUMBERS = """
    AD20 AE784 AF4 AG28 AI660 AL8 AM51 AO24 AQ10 AR32 AS16 AT40 AU36 AW533 AX248 AZ31 BA70 BB52 BD50 BE56 BF854 BG100
    BH48 BI108 BJ204 BL652 BM60 BN96 BO68 BQ535 BR76 BS44 BT64 BV74 BW72 BY112 BZ84 CA124 CC166 CD180 CF140 CG178
    CH756 CI384 CK184 CL152 CM120 CN156 CO170 CR188 CU192 CV132 CW531 CX162 CY196 CZ203 DE276 DJ262 DK208 DM212 DO214
    DZ12 EC218 EE233 EG818 EH732 ER232 ES724 ET231 FI246 FJ242 FK238 FM583 FO234 FR250 GA266 GB826 GD308 GE268 GF254
    GG831 GH288 GI292 GL304 GM270 GN324 GP312 GQ226 GR300 GS239 GT320 GU316 GW624 GY328 HK344 HM334 HN340 HR191 HT332
    HU348 ID360 IE372 IL376 IM833 IN356 IO86 IQ368 IR364 IS352 IT380 JE832 JM388 JO400 JP392 KE404 KG417 KH116 KI296
    KM174 KN659 KP408 KR410 KW414 KY136 KZ398 LA418 LB422 LC662 LI438 LK144 LR430 LS426 LT440 LU442 LV428 LY434 MA504
    MC492 MD498 ME499 MF663 MG450 MH584 MK807 ML466 MM104 MN496 MO446 MP580 MQ474 MR478 MS500 MT470 MU480 MV462 MW454
    MX484 MY458 MZ508 NA516 NC540 NE562 NF574 NG566 NI558 NL528 NO578 NP524 NR520 NU570 NZ554 OM512 PA591 PE604 PF258
    PG598 PH608 PK586 PL616 PM666 PN612 PR630 PS275 PT620 PW585 PY600 QA634 RE638 RO642 RS688 RU643 RW646 SA682 SB90
    SC690 SD729 SE752 SG702 SH654 SI705 SJ744 SK703 SL694 SM674 SN686 SO706 SR740 SS728 ST678 SV222 SX534 SY760 SZ748
    TC796 TD148 TF260 TG768 TH764 TJ762 TK772 TL626 TM795 TN788 TO776 TR792 TT780 TV798 TW158 TZ834 UA804 UG800 UM581
    US840 UY858 UZ860 VA336 VC670 VE862 VG92 VI850 VN704 VU548 WF876 WS882 YE887 YT175 ZA710 ZM894 ZW716
"""
COUNTRY_NUMBERS = {entry[:2]: int(entry[2:]) for entry in _NUMBERS.split()}  # ISO 3166-1 numeric.

# Brave and You.com reject a request that names any other country.
MAJOR_MARKETS = """
    AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US ZA
"""

# What people write in place of the code.
_LANGUAGE_SLIPS = {"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "iw": "he", "jp": "ja", "ua": "uk", "vn": "vi"}


def standard_language(written: str) -> str:
    language, dash, rest = written.partition("-")
    return _LANGUAGE_SLIPS.get(language, language) + dash + rest


def nearest_language(tag: str, spellings: Mapping[str, str] | None = None) -> str:
    """The language without its region or script, unless the vendor has a spelling for that variety."""
    language, *subtags = tag.lower().replace("en-uk", "en-gb").split("-")
    if language == "zh":  # Vendors tell Chinese apart by its script, which a region implies.
        is_traditional = "hans" not in subtags and not {"hant", "tw", "hk", "mo"}.isdisjoint(subtags)
        subtags = ["hant" if is_traditional else "hans"]
    varieties = [*(f"{language}-{subtag}" for subtag in subtags), language]
    return next((spellings[variety] for variety in varieties if spellings and variety in spellings), language)


def major_market(code: str) -> dict[str, str] | None:
    return {"country": code} if code in MAJOR_MARKETS.split() else None


def major_variety(tag: str) -> str:
    """The language code for Brave and You.com, which tell the same few varieties apart."""
    return nearest_language(tag, {each: each for each in ("en-gb", "pt-br", "pt-pt", "zh-hans", "zh-hant")})


def google_language(tag: str) -> str:
    """Google's `hl` code. It tells a few varieties apart, and spells a few languages in its own way."""
    varieties = {each: each for each in ("es-419", "pt-br", "pt-pt")}
    return nearest_language(tag, {**varieties, "fil": "tl", "nb": "no", "zh-hans": "zh-cn", "zh-hant": "zh-tw"})
