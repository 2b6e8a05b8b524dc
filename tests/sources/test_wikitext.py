import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_nedard.sources.titles import Site, article_title
from spacy_nedard.sources.wikipedia import read_pages, read_site
from spacy_nedard.sources.wikitext import parse

ENGLISH = Site()
GERMAN = Site("dewiki", "de", namespaces=((6, "Datei"), (14, "Kategorie")))


def links(article):
    spans = zip(article.link_start, article.link_end, article.link_target, strict=True)
    return [(article.text[start:end], target) for start, end, target in spans]


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("One\nline.\n\nTwo.\n== Head ==\n* a\n#: b", "One line.\nTwo.\nHead\na\nb"),
        ("A<ref name=x>{{cite|[[B]]}}</ref> b<ref name=x /> c<!-- [[D]] -->.", "A b c."),
        ("Ada ({{IPA|x}}; {{audio|y}}) was", "Ada was"),
        ("Ada ({{IPA|x}}, born 1815; {{x}}) was {{y}}, {{z}}.", "Ada (born 1815) was."),
        ("Call main() in .NET ... now", "Call main() in .NET ... now"),
        ("a\n{|\n|x\n{|\n|y\n|}\nz\n|}\nb<table><tr><td>c</table>", "a\nb"),
        ("{{start}}\n|-\n| cell || cell\n|}\nb", "b"),
        ("a [[File:x.png|thumb|A [[b]] [http://c d]]] e [[de:F]]", "a e"),
        ("[http://a.example b c] and [http://d.example] http://e.example f", "b c and f"),
        ("''Time'''s '''''b''''' '''Ann''''s", "Time's b Ann's"),
        ("''Time'''s cover", "Time's cover"),
        ("<nowiki>[[a]] {{b}} ''c''</nowiki>", "[[a]] {{b}} ''c''"),
        ("AT&amp;T&nbsp;x&copy=1 a<br/>b H<sub>2</sub>O 1 < 2", "AT&T x&copy=1 a b H2O 1 < 2"),
        ("{{convert|5|to|8|km|mi}} {{lang|fr|oui}} {{nowrap|1=a = b}}", "5 to 8 km oui a = b"),
        ("{{frac|1|1|2}}{{snd}}{{US$|5}} {{formatnum:12}}{{{1}}}", "1 1/2 – US$5 12"),
        ("__NOTOC__ a <math>{{x</math> b", "a b"),
    ],
)
def test_text(wikitext, text):
    assert parse(wikitext, ENGLISH).text == text


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("[[bus]]es [[Ann]]'s [[caf]]é", [("buses", "Bus"), ("Ann", "Ann"), ("caf", "Caf")]),
        ("[[bus]]<nowiki/>es [[car]]<ref>x</ref>s", [("bus", "Bus"), ("car", "Car")]),
        ("😀 [[new_york#Parks| ''the'' city ]].", [("the city", "New york")]),
        (
            "[[AT&amp;T]] [[Star Trek: Voyager|it]]",
            [("AT&T", "AT&T"), ("it", "Star Trek: Voyager")],
        ),
        ("[[Home]] [[#Top|top]] [[wikt:a|a]] [[:Category:B|b]] [[C|{{x}}]] [[D|<b></b>]]", []),
        ("{{nowrap|[[A|b]] c}} {{HMS|Hood|51}}", [("b", "A"), ("HMS Hood", "HMS Hood (51)")]),
    ],
)
def test_links(wikitext, expected):
    assert links(parse(wikitext, ENGLISH, "Home")) == expected


def test_what_stands_beside_the_text():
    article = parse(
        "{{Short description|English [[poet]]}}{{Infobox|name='''No'''|home=[[London|the city]]}}\n"
        "'''Ada King''' or '''''Ada''''' wrote.<ref>[[Source]]</ref>\n\n'''Later'''\n"
        "{{Main|Engine#Use|l1=Label}}[[Image:a|[[Portrait]]s]]\n{|\n|[[Cell]]\n|}\n"
        "[[Category:poets|King]] [[:Category:Other]]",
        ENGLISH,
    )
    assert dict(zip(article.side_anchor, article.side_target, strict=True)) == {
        "poet": "Poet",
        "the city": "London",
        "Engine": "Engine",
        "Portraits": "Portrait",
        "Cell": "Cell",
    }
    assert article.bold == ["Ada King", "Ada"]
    assert article.description == "English poet"
    assert article.categories == ["Poets"]
    assert not article.disambiguation


def test_description_falls_back_on_the_lead_sentence():
    wikitext = "{{short description|none}}:''Note''\n'''J. Doe''' (born 1900) of St. Ives ran. Far."
    assert parse(wikitext, ENGLISH).description == "J. Doe of St. Ives ran."
    assert len(parse("word " * 100, ENGLISH).description) <= 300


@pytest.mark.parametrize(
    "mark", ["{{Disambig}}", "{{place name disambiguation|x}}", "__DISAMBIG__"]
)
def test_disambiguation(mark):
    assert parse(f"A may be:\n{mark}", ENGLISH).disambiguation
    assert not parse("A{{disambiguation needed}}{{italic disambiguation}}", ENGLISH).disambiguation


def test_other_languages():
    wikitext = "[[Gr]]üße [[Bild:a|x]][[Datei:b|y]][[Kategorie:Ort]][[en:Z]]{{Begriffsklärung}}"
    article = parse(wikitext, GERMAN)
    assert (article.text, links(article)) == ("Grüße", [("Grüße", "Gr")])
    assert article.categories == ["Ort"]
    assert article.disambiguation
    assert links(parse("[[град]]ове", Site("bgwiki", "bg"))) == [("градове", "Град")]
    assert links(parse("[[北京]]是abc", Site("zhwiki", "zh"))) == [("北京", "北京")]


OPENINGS = ["{{a|", "{{nowrap|", "[[a|", "[[", "[[File:a|", "\n{|\n", "<ref>", "<!--", "<table>"]
OPENINGS += ["<nowiki>", "<math>", "[http://a ", "<span ", "'''", "(", "{{hms|"]


@pytest.mark.parametrize("opening", OPENINGS)
def test_unclosed_markup_spares_the_rest(opening):
    article = parse(f"[[A]] {opening}x\n\nThen [[B]]<ref>r</ref> {{{{t}}}} ends.", ENGLISH)
    assert links(article) == [("A", "A"), ("B", "B")]
    assert article.text.endswith("Then B ends.")


@pytest.mark.parametrize("pair", ["{{a| }}", "\n{| \n|}", "[[File:a| ]]"])
def test_a_stray_closing_spares_later_sections(pair):
    opening, closing = pair.split(" ")
    article = parse(f"a {opening}x\n==Life==\n[[B]] ran.{closing}", ENGLISH)
    assert links(article) == [("B", "B")]


@pytest.mark.parametrize("opening", OPENINGS)
@pytest.mark.parametrize("closing", ["", "}}]]\n|}"])
def test_deep_markup_finishes(opening, closing):
    article = parse(opening * 20_000 + "x" + closing * 20_000 + "\n\n[[End]]", ENGLISH)
    assert links(article)[-1] == ("End", "End")


MARKUP = [*OPENINGS, "}}", "]]", "]", "\n|}", "</ref>", "-->", "</nowiki>", "</table>", "<div>"]
MARKUP += [
    *"|\n *=:,;.)>\x01\x02\x03😀",
    "''",
    "&nbsp;",
    "&#1;",
    "&#10;",
    "\n==",
    "word",
    "http://",
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from([*MARKUP, None, None, None]) | st.text(max_size=2), max_size=40))
def test_offsets_stay_on_their_anchors(pieces):
    pieces = [f"[[T{n}|A{n}]]!" if piece is None else piece for n, piece in enumerate(pieces)]
    article = parse("".join(pieces), ENGLISH)
    offsets = [n for span in zip(article.link_start, article.link_end, strict=True) for n in span]
    assert offsets == sorted(offsets)
    assert not re.search("[\x01-\x03]", article.text + "".join(article.side_anchor + article.bold))
    for anchor, target in links(article):
        assert anchor and anchor == anchor.strip()
        if re.fullmatch(r"T\d+", target):
            assert anchor == "A" + target[1:]


def test_agrees_with_mwparserfromhell_on_real_articles():
    mwparserfromhell = pytest.importorskip("mwparserfromhell")
    from gensim.test.utils import datapath
    from mwparserfromhell import nodes as kinds

    path = datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")
    site = read_site(path)
    ours, theirs, our_words, their_words = Counter(), Counter(), Counter(), Counter()
    for page in [page for page in read_pages(path) if page.redirect is None][::3]:
        article = parse(page.wikitext, site)
        assert not re.search(r"\{\{|\[\[|<ref|thumb\|", article.text)
        ours.update(links(article))
        our_words.update(re.findall(r"[a-z]{4,}", article.text))
        nodes = mwparserfromhell.parse(page.wikitext, skip_style_tags=True).nodes
        for node, following in zip(nodes, [*nodes[1:], ""], strict=True):
            if isinstance(node, kinds.Text):
                their_words.update(re.findall(r"[a-z]{4,}", str(node)))
            elif isinstance(node, kinds.ExternalLink | kinds.Heading):
                their_words.update(re.findall(r"[a-z]{4,}", str(node.title or "")))
            elif isinstance(node, kinds.Wikilink) and (
                title := article_title(node.title.strip_code(), site)
            ):
                shown = mwparserfromhell.parse(str(node.text or node.title)).strip_code()
                their_words.update(re.findall(r"[a-z]{4,}", shown))
                trail = re.match("[a-z]*", str(following))[0]
                theirs[" ".join((shown + trail).split()), title] += 1
    assert theirs.total() > 3000
    assert (ours & theirs).total() > 0.99 * theirs.total()
    assert (ours & theirs).total() > 0.98 * ours.total()
    assert (our_words & their_words).total() > 0.98 * max(our_words.total(), their_words.total())
