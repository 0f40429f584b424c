"""Telling a page from what a site serves in its place under status 200: a challenge, a login or an empty shell."""

import re
from dataclasses import dataclass

# A wall says little. A page with more text than this is never one, whatever it mentions.
SHORT, VERY_SHORT, NEXT_TO_NOTHING = 1500, 400, 25

_TITLE_PARTS = re.compile(r"\s[|·•–—-]\s|\n")
_CHALLENGE_TITLE = re.compile(
    r"just a moment|one moment,? please|attention required|access (?:to this page has been )?denied|(?:403 )?forbidden"
    r"|(?:robot|bot|security) check|are you a (?:robot|human)|(?:human|bot) verification|captcha|client challenge"
    r"|pardon our interruption|request (?:rejected|blocked)|making sure you.re not a bot|too many requests"
    r"|nur einen moment|un instant|un momento|zugriff verweigert|accès refusé|acceso denegado",
    re.IGNORECASE,
)
_CHALLENGE = re.compile(
    r"(?:^|[.!?] )(?:please |sorry, )?(?:(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: a|.)re (?:a |not a )?"
    r"(?:human|robot|bot)|checking (?:your browser|if the site connection)|you(?: ha|.)ve been blocked"
    r"|(?:complete|solve) the (?:captcha|security check)|press (?:&|and) hold to confirm|access denied\W*$"
    r"|our systems have detected unusual traffic|enable (?:javascript and cookies|js and disable)"
    r"|enter the characters you see)",
    re.IGNORECASE | re.MULTILINE,
)
_CHALLENGE_MARKUP = re.compile(r"_cf_chl_opt|captcha-delivery\.com|px-captcha|Incapsula incident|awsWafCookie")
_LOGIN_TITLE = re.compile(
    r"(?:please |member |user )?(?:(?:log|sign)[ -]?(?:in|on)|anmelden|anmeldung|connexion|se connecter"
    r"|iniciar sesión|accedi|inloggen|entrar|ログイン|登录)(?: (?:to|or|required)\b.*)?|authentication required",
    re.IGNORECASE,
)
_LOGIN = re.compile(
    r"(?:^|[.!?] )(?:please |you (?:must|need to) )?(?:(?:log|sign) ?in|be (?:logged|signed) in|subscribe) to "
    r"(?:continue|(?:view|read|see|access) (?:this|the (?:full|rest)))",
    re.IGNORECASE | re.MULTILINE,
)
_LOGIN_ADDRESS = re.compile(r"/(?:log-?in|sign[_-]?in|authwall|sso)(?:\.\w+)?/?(?:\?|$)", re.IGNORECASE)
_CONSENT_TITLE = re.compile(r"before you continue(?: to .*)?", re.IGNORECASE)
_NOT_FOUND_TITLE = re.compile(r"(?:error )?404(?:\W+(?:page )?not found)?|(?:page )?not found", re.IGNORECASE)
_NEEDS_SCRIPT = re.compile(
    r"(?:please|need to|must|^) ?(?:enable|turn on) javascript|(?:this \w+|app) (?:requires|needs) javascript"
    r"|javascript (?:is (?:required|disabled|not (?:enabled|available))|must be enabled)|without javascript enabled",
    re.IGNORECASE | re.MULTILINE,
)
_WAITING = re.compile(r"^(?:loading|redirecting|please wait)\b.{0,30}$", re.IGNORECASE | re.MULTILINE)
_EMPTY_MOUNT = re.compile(r"""<div id=["']?(?:root|app|__next|__nuxt)\b[^<>]*>\s*</div>|<app-root[^<>]*>\s*</""")


@dataclass(frozen=True, kw_only=True)
class Glance:
    """What can be told of a page without understanding it."""

    text: str
    headings: tuple[str, ...] = ()  # Its title and its first heading.
    own_chars: int = SHORT  # Of its text, without login boxes and notes for browsers that run no script.
    has_script: bool = False
    has_password: bool = False
    markup: str = ""
    address: str = ""

    def is_titled(self, pattern: re.Pattern[str]) -> bool:
        parts = (part for heading in self.headings for part in _TITLE_PARTS.split(heading[:300]))
        return any(pattern.fullmatch(part.strip(" .…!?\t\r")) for part in parts)


def wall(page: Glance) -> str:
    """Why this is not the page that was asked for, or nothing if it is."""
    if len(page.text) > SHORT:
        return ""
    if _is_challenge(page):
        return "blocked by a challenge page"
    if _is_login(page):
        return "a login page"
    if page.is_titled(_CONSENT_TITLE):
        return "a consent page"
    if page.is_titled(_NOT_FOUND_TITLE) and len(page.text) < VERY_SHORT:
        return "it says that the page was not found, but under status 200"
    return "it needs a script to show its text" if _needs_script(page) else ""


def _is_challenge(page: Glance) -> bool:
    is_titled, is_worded = page.is_titled(_CHALLENGE_TITLE), bool(_CHALLENGE.search(page.text))
    signs = is_titled + is_worded + bool(_CHALLENGE_MARKUP.search(page.markup))
    return signs >= (1 if len(page.text) < VERY_SHORT else 2)


def _is_login(page: Glance) -> bool:
    is_titled, is_addressed = page.is_titled(_LOGIN_TITLE), bool(_LOGIN_ADDRESS.search(page.address))
    if page.has_password and (is_addressed or page.own_chars < NEXT_TO_NOTHING):
        return True
    is_brief = min(page.own_chars, len(page.text)) < VERY_SHORT
    return is_brief and (is_titled or bool(_LOGIN.search(page.text)))


def _needs_script(page: Glance) -> bool:
    if page.has_script and page.own_chars <= 0:
        return True
    is_shell = _WAITING.search(page.text) or _EMPTY_MOUNT.search(page.markup)
    if is_shell and page.own_chars < 2 * NEXT_TO_NOTHING:
        return True
    # A real page may have such a note too, but then in a <noscript>, beside text of its own.
    is_in_noscript = page.own_chars < len(page.text)
    is_bare = page.own_chars < NEXT_TO_NOTHING if is_in_noscript else len(page.text) < VERY_SHORT
    return is_bare and bool(_NEEDS_SCRIPT.search(page.text))
