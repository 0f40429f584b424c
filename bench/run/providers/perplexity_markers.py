"""Reading the citation markers in Perplexity's answers, and renumbering them to match the stored sources."""

import re
from collections.abc import Mapping

# Citation markers, such as [1], [web:1], [Source 2] and [2-4], are all that tells a cited source from a retrieved one.
_LABEL = r"(?i:\^|(?:web|page): ?|(?:source|result|ref|cite|citation)s?:? ?)"  # Without a colon, [page 2] is no id.
_ID = rf"{_LABEL}?(?:0|[1-9１-９]\d{{0,2}})"  # Three digits at most, so that a year is never one.
_IDS = rf"{_ID}(?: ?(?:(?:, )?and|[,;，、–-]) ?{_ID})*+"
_MARKER = re.compile(
    r"(?s:```.*?```)|`[^`\n]*+`"  # In code, brackets are indexes and lists.
    rf"|[\[［【] ?(?P<ids>{_IDS})(?:†[^\[\]【】\n]*+)?,? ?[\]］】](?!\]?\(https?:)"  # A link's label is no id.
    r"|\ue200cite\ue202(?P<private>[^\ue200\ue201]*+)\ue201"
)
_RUN = re.compile(r"(\d+)(?: ?[–-]\D*(\d+))?")


def read_markers(text: str, positions: Mapping[int, int], source_count: int) -> tuple[str, set[int], bool]:
    """Give the text with its markers renumbered, the positions that it cites, and whether any marker leads nowhere.

    `positions` says which source, counted from 1, each of the vendor's ids stands for.
    """
    cited: set[int] = set()
    lost = False

    def rewritten(marker: re.Match[str]) -> str:
        nonlocal lost
        written = marker["ids"] or (marker["private"] or "").replace("\ue202", ",")
        if marker["private"] is not None and not re.fullmatch(_IDS, written):
            lost = True  # Such as turn0search0, which is the model's own name for a result and is in no reply.
            return ""
        ids = _ids(written)
        known = [positions[each] for each in ids if each in positions]
        has_unknown = len(known) < len(ids)
        if not ids or (has_unknown and (0 in ids or (len(ids) > 1 and not known) or re.search("[–-]", written))):
            return marker[0]  # Code, or numbers of the answer's own, such as [0, 1] or [5-100].
        cited.update(known)
        lost = lost or has_unknown
        # An unknown id that is also a position would lead to the wrong page.
        shown = [str(positions.get(each, "?" if each <= source_count else each)) for each in ids]
        return f"[{', '.join(shown)}]"

    return _MARKER.sub(rewritten, text).strip(), cited, lost


def _ids(written: str) -> list[int]:
    return [each for first, last in _RUN.findall(written) for each in range(int(first), int(last or first) + 1)]
