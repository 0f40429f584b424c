import json
import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.render.writers.answer_html import answer_html, is_formatted

ARABIC, HEBREW = "باريس هي عاصمة فرنسا", "פריז היא בירת צרפת"
SCROLL = '<div class="scroll" tabindex="0" role="group" aria-label="Table">'
LINK = '<a href="https://a.example/">'


def html_of(answer, find_mentions=lambda text: []):
    html = str(answer_html(answer, find_mentions)).replace(' rel="nofollow noopener noreferrer"', "")
    return re.sub(r"(?<=>)\n+|\n+(?=<(?!/code))", "", html)


def text_of(html):
    return unescape(re.sub("<[^>]*>", "", html.replace("<br>", "\n"))).replace("\xa0", " ")


LITERAL = [
    *("2*3*4", "5 * 3 * 2", "2**10 and 3**4", "(a+b)*(c+d)*(e)", "(a)**(b) + (c)**(d)", "x²*y²*z", "***", "f***ing"),
    *("*args, **kwargs", "**kwargs and x**y", "*.py and *.md", "*.py,*.md", "*.*", "src/**/a/**", "a.*b.*", "/*a*/"),
    *("COUNT(*) or SUM(*)", '"*" or "*"', "$5* a month *terms apply", "$5* a month\n* terms apply", "**** 1234 ****"),
    *("__init__.py", "__init__", "__main__ and __FILE__", "a_b_c", "_private", "_a_b_", "https://a.example/_x_/"),
    *("> 100 million", ">= 5", ">5", "> $3", "> -5", "> USD 5", "> **", ">>> x", ">", "> 5 kg\n> 7 kg"),
    *("- 5 °C", "+ 44 20", "+ 44 20\n+ 33 1", "+ fast\n- costly", "-", "1986.", "42.", "42. Yes", "1986. A year"),
    *(r"C:\Users\_x", r"\\server", r"\(x\)", r"\*", r"\*a\*", r"\_a_", "&amp; &lt; &#65; &copy AT&T"),
    *("don`t and can`t", "___", "007. B", "x[0]*y* z", "```\n```", "```python"),
    *("a[0](b)", "[a](javascript:alert(1))", "[a](/b)", "[](https://a.example/)", "![a](https://a.example/b.png)"),
    *("Sum\n---", "Sum\n===\n5", "Key\n***\nEnd", "---", "C#", "#1", "# of users", "# 1 pick", "a | b", "|x|", "```"),
    *("<b>a</b>", "<x@y.z>", "<ftp://a.example>", "~5~", "~~5~~", "if a:\n    b\n        c", "Paris [1][2]."),
]  # fmt: skip


@pytest.mark.parametrize("answer", LITERAL)
def test_what_only_looks_like_markup_is_shown_as_written(answer):
    assert (text_of(html_of(answer)), is_formatted(answer)) == (answer, False)
    first, rest = html_of(f"**So**\n\n{answer}").split("</p>", 1)
    assert (first, text_of(rest)) == ("<p><strong>So</strong>", answer)


FORMATTED = {
    "**a** *b* _c_ __d e__": "<p><strong>a</strong> <em>b</em> <em>c</em> <strong>d e</strong></p>",
    "**a *b***": "<p><strong>a <em>b</em></strong></p>",
    "**2*3*4** and **A* search**": "<p><strong>2*3*4</strong> and <strong>A* search</strong></p>",
    "**a**/**b**, **Acme**s": "<p><strong>a</strong>/<strong>b</strong>, <strong>Acme</strong>s</p>",
    "**€** **✓**": "<p><strong>€</strong> <strong>✓</strong></p>",
    "是**「巴黎」**。**파리**는": "<p>是<strong>「巴黎」</strong>。<strong>파리</strong>는</p>",
    "首都是**巴黎**2024年": "<p>首都是<strong>巴黎</strong>2024年</p>",
    "`a*b*\\ &lt;` ``c`d``": "<p><code>a*b*\\ &amp;lt;</code> <code>c`d</code></p>",
    "## C#\nText": "<p><strong>C#</strong></p><p>Text</p>",
    "a\n\n---\n\nb": "<p>a</p><hr><p>b</p>",
    "So:\n- 5 a\n- 6 b\nEnd": "<p>So:</p><ul><li>5 a</li><li>6 b</li></ul><p>End</p>",
    "- a\n  - b\n    - c\n- d": "<ul><li>a<ul><li>b<ul><li>c</li></ul></li></ul></li><li>d</li></ul>",
    "1. a\n   - b\n\n   c\n2. d\n   e": "<ol><li>a<ul><li>b</li></ul><p>c</p></li><li>d<br>e</li></ol>",
    "1. a\n- b\n2. c": '<ol><li>a</li></ol><ul><li>b</li></ul><ol start="2"><li>c</li></ol>',
    "1. a\n3. b\n4. c": '<ol><li>a</li><li value="3">b</li><li>c</li></ol>',
    "3. a\n2. b\n1. c": '<ol start="3"><li>a</li><li value="2">b</li><li value="1">c</li></ol>',
    "- > 5\n- - 5\n- 1986. A": "<ul><li>&gt; 5</li><li>- 5</li><li>1986. A</li></ul>",
    "> Words\n> 100 more\n\nEnd": "<blockquote><p>Words<br>100 more</p></blockquote><p>End</p>",
    "> 1. a\n> 2. b": "<blockquote><ol><li>a</li><li>b</li></ol></blockquote>",
    "```py\n# a\n\n  *b*\n```": "<p><code>py</code></p><pre><code># a\n\n  *b*\n</code></pre>",
    "1. a\n   ```\n   b\n   ```\n2. c": "<ol><li>a<pre><code>b\n</code></pre></li><li>c</li></ol>",
    "a\n\n    *b*\n      c": "<p>a</p><pre><code>*b*\n  c\n</code></pre>",
    '[*a*](https://a.example/ "Title")': f'<p>{LINK}<em>a</em></a> "Title"</p>',
    "Yes![[1]](https://a.example/)": f"<p>Yes!{LINK}[1]</a></p>",
    "<https://a.example/>": f"<p>{LINK}https://a.example/</a></p>",
    "[a](https://a.example/_b_(c)?d&copy=1)": '<p><a href="https://a.example/_b_(c)?d&amp;copy=1">a</a></p>',
    "So:\n| a | b |\n|-|:-:|\n| `c|d` \\| e | f | g |\nEnd": f"<p>So:</p>{SCROLL}<table><thead><tr><th>a</th><th>b</th>"
    "</tr></thead><tbody><tr><td><code>c|d</code> | e</td><td>f | g</td></tr></tbody></table></div><p>End</p>",
}


@pytest.mark.parametrize(("answer", "html"), FORMATTED.items())
def test_real_formatting_is_rendered(answer, html):
    assert (html_of(answer), is_formatted(answer)) == (html, True)


@pytest.mark.parametrize(
    ("answer", "directions"),
    [
        (f"Paris\n\n{ARABIC}", "p:ltr p:rtl"),
        (f"Paris\n{HEBREW}", "p:ltr p:rtl"),
        (f"**Paris**\n[1] Acme {ARABIC}", "p:ltr p:rtl"),
        (f"{HEBREW} https://a.example/a-long-address-of-many-letters", "p:rtl"),
        ("The Hebrew word שלום means peace", "p:ltr"),
        (f"- {ARABIC}\n- Paris\n\n> {HEBREW}", "ul:rtl li:rtl li:ltr blockquote:rtl p:rtl"),
        (f"| {ARABIC} | Town |\n|-|-|\n| 5 | {HEBREW} |", "table:rtl th:rtl th:ltr td:rtl"),
        (f"שלום `print(greeting)`\n```\n{HEBREW}\n```", "p:rtl code:ltr pre:ltr"),
        ("**Paris** 巴黎 ٣ `a`", ""),
    ],
)
def test_each_block_runs_the_way_of_its_own_letters(answer, directions):
    found = re.findall(r'<(\w+)[^>]* dir="(\w+)"', html_of(answer))
    assert " ".join(map(":".join, found)) == directions


def test_mentions_are_marked_in_text_and_not_in_addresses():
    def find(text):
        return [found.span() for found in re.finditer("AT&T|example", text)]

    assert html_of("AT&T", find) == '<p class="plain"><mark>AT&amp;T</mark></p>'
    assert html_of("[AT&T](https://a.example/)", find) == f"<p>{LINK}<mark>AT&amp;T</mark></a></p>"


PIECES = [*'*_`#>|-+[]()<&\\!"~=\t ', "**", "\n", "\n\n", "\n- ", "\n  ", "\n    ", "\n> ", "\n```", "\n|-|-|\n", "# "]
PIECES += ["\n1. ", "\n7. ", "a", "b", "é", "3", "ש", "巴", "&lt;", "](https://a.example/)", "<script>", "\r", "\x02"]


def with_numbers_and_addresses(html):
    shown, counters = [], []
    for tag in re.split("(<[^>]*>)", re.sub(r'<a href="([^"]*)">(.*?)</a>', r"\2\1", html, flags=re.DOTALL)):
        given_number = re.search(r'^<.* (?:start|value)="(\d+)"', tag)
        if tag.startswith(("<ol", "<ul")):
            counters.append(int(given_number[1]) if given_number else 1 if tag.startswith("<ol") else None)
        elif tag in ("</ol>", "</ul>"):
            counters.pop()
        elif tag.startswith("<li") and counters[-1]:
            number = int(given_number[1]) if given_number else counters[-1]
            shown.append(str(number))
            counters[-1] = number + 1
        elif not tag.startswith("<"):
            shown.append(unescape(tag))
    return "".join(shown)


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_letters_and_digits_are_never_lost_or_reordered(answer):
    html = html_of(answer)
    assert re.findall(r"[^\W_]", with_numbers_and_addresses(html)) == re.findall(r"[^\W_]", answer)
    assert "<script" not in html and not re.search(r'href="(?!https://)|[\x00-\x08\x7f-\x9f]', html)
    assert is_formatted(answer) != html.startswith('<p class="plain"')


def test_a_list_that_is_nested_too_deep_is_shown_as_it_is():
    assert not is_formatted("".join(f"{'  ' * depth}- a\n" for depth in range(400)))


def test_the_answer_pages_show_what_was_said(user):
    answers = ["2*3*4 in __init__.py", "> 100 million", f"Paris\n\nAcme {ARABIC}", "| a | b |\n|-|-|\n| c | d |"]
    rows = ({"question": f"Q{at}?", "provider": "app", "answer": answer} for at, answer in enumerate(answers))
    user.write("a.jsonl", "\n".join(map(json.dumps, rows)))
    user("import a.jsonl --out r")
    user("render r")
    page = user.read("site/answers/a-1.html")
    for html in (">2*3*4 in __init__.py</p>", ">&gt; 100 million</p>", f'dir="rtl">Acme {ARABIC}', f"{SCROLL}<table>"):
        assert html in page
