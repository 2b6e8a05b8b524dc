"""A wiki's settings, and the page that a link's target names on it."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

ARTICLE, FILE, CATEGORY = 0, 6, 14
# Not MediaWiki's numbers: where an interwiki prefix leads.
OTHER_LANGUAGE, OTHER_PROJECT = -100, -101

MAX_TITLE_BYTES = 255

# Every wiki accepts these beside the names in its dump's header.
_CANONICAL_NAMESPACES = {
    "media": -2, "special": -1, "talk": 1, "user": 2, "user talk": 3, "project": 4,
    "wikipedia": 4, "wp": 4, "project talk": 5, "wikipedia talk": 5, "wt": 5, "file": 6,
    "image": 6, "file talk": 7, "image talk": 7, "mediawiki": 8, "mediawiki talk": 9,
    "template": 10, "template talk": 11, "help": 12, "help talk": 13, "category": 14,
    "category talk": 15,
}  # fmt: skip
# Older names of the file namespace, which dumps do not list.
_FILE_ALIASES = {
    "bg": "картинка", "ca": "imatge", "da": "billede", "de": "bild",
    "es": "imagen", "fi": "kuva", "hu": "kép", "it": "immagine", "ja": "画像",
    "nl": "afbeelding", "nb": "bilde", "pl": "grafika", "pt": "imagem arquivo",
    "ru": "изображение", "sv": "bild", "tr": "resim", "uk": "зображення", "zh": "文件 图像 檔案",
}  # fmt: skip
_PROJECTS = """
    arxiv b bugzilla c commons d doi foundation google hdl imdbname imdbtitle incubator m
    mediawikiwiki mediazilla meta metawikipedia mw n nost oldwikisource outreach phab
    phabricator q rfc s species toollabs tools v voy wikia wikibooks wikidata wikimedia wikinews
    wikiquote wikisource wikispecies wikitech wikiversity wikivoyage wikt wiktionary wmf
"""
_LANGUAGES = """
    aa ab ace ady af ak als alt am ami an ang anp ar arc ary arz as ast atj av avk awa ay az azb
    ba ban bar bat-smg bcl be be-tarask be-x-old bg bh bi bjn blk bm bn bo bpy br bs bug bxr ca
    cbk-zam cdo ce ceb ch cho chr chy ckb co cr crh cs csb cu cv cy da dag de din diq dsb dty dv
    dz ee el eml en eo es et eu ext fa ff fi fiu-vro fj fo fr frp frr fur fy ga gag gan gcr gd
    gl glk gn gom gor got gu guw gv ha hak haw he hi hif ho hr hsb ht hu hy hyw hz ia id ie ig
    ii ik ilo inh io is it iu ja jam jbo jv ka kaa kab kbd kbp kcg kg ki kj kk kl km kn ko koi
    kr krc ks ksh ku kv kw ky la lad lb lbe lez lfn lg li lij lld lmo ln lo lrc lt ltg lv mad
    mai map-bms mdf mg mh mhr mi min mk ml mn mni mnw mo mr mrj ms mt mus mwl my myv mzn na nah
    nap nb nds nds-nl ne new ng nia nl nn no nov nqo nrm nso nv ny oc olo om or os pa pag pam
    pap pcd pcm pdc pfl pi pih pl pms pnb pnt ps pt pwn qu rm rmy rn ro roa-rup roa-tara ru rue
    rw sa sah sat sc scn sco sd se sg sh shi shn si simple sk skr sl sm smn sn so sq sr srn ss
    st stq su sv sw szl szy ta tay tcy te tet tg th ti tk tl tn to tpi tr trv ts tt tum tw ty
    tyv udm ug uk ur uz ve vec vep vi vls vo wa war wo wuu xal xh xmf yi yo yue za zea zh
    zh-classical zh-min-nan zh-yue zu
"""

_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_SPACES = re.compile("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_ILLEGAL = re.compile(r"[<>\[\]{}|\x00-\x1f\x7f\ufffd]")
_ALREADY_NORMAL = re.compile(r"[A-Za-z0-9 (),.'!/-]{1,255}")
_ENTITY = re.compile(r"&#?\w{1,10};")


@dataclass(frozen=True)
class Site:
    """What a dump's header says of its wiki. The defaults are English Wikipedia's."""

    dbname: str = "enwiki"
    language: str = "en"
    base: str = "https://en.wikipedia.org/wiki/Main_Page"
    case: str = "first-letter"
    namespaces: tuple[tuple[int, str], ...] = ()

    @cached_property
    def prefixes(self) -> dict[str, int]:
        """Where each lower-case prefix before a colon leads."""
        prefixes = dict.fromkeys(_LANGUAGES.split(), OTHER_LANGUAGE)
        prefixes |= dict.fromkeys(_PROJECTS.split(), OTHER_PROJECT)
        prefixes["w"] = ARTICLE if self.dbname == "enwiki" else OTHER_PROJECT
        own_code = self.dbname.removesuffix("wiki").replace("_", "-")
        if prefixes.get(own_code) == OTHER_LANGUAGE:
            prefixes[own_code] = ARTICLE
        prefixes |= dict.fromkeys(_FILE_ALIASES.get(self.language, "").split(), FILE)
        prefixes |= _CANONICAL_NAMESPACES
        return prefixes | {name.lower(): key for key, name in self.namespaces if name}


def decode_entities(text: str) -> str:
    """Decode `&amp;` and the like. Unlike in HTML, they need their semicolon."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def split_title(target: str, site: Site) -> tuple[int, str]:
    """The namespace and normalised title that `target` names; `""` if invalid or only `#part`."""
    namespace, title = ARTICLE, target
    if not _ALREADY_NORMAL.fullmatch(title) or "  " in f" {title} ":
        title = unicodedata.normalize("NFC", decode_entities(unquote(title))).partition("#")[0]
        title = _SPACES.sub(" ", _DIRECTION_MARKS.sub("", title)).strip().removeprefix(":").lstrip()
        if len(title.encode(errors="replace")) > MAX_TITLE_BYTES or _ILLEGAL.search(title):
            return ARTICLE, ""
        while namespace == ARTICLE and ":" in title:
            prefix, _, rest = title.partition(":")
            found = site.prefixes.get(prefix.rstrip().lower())
            if found is None:
                break
            namespace, title = found, rest.lstrip()
    if site.case == "first-letter" and title[:1].islower():
        capital = title[0].upper()
        # ß has no one-letter capital, and Georgian titles keep their small letters.
        if len(capital) == 1 and not "\u10d0" <= title[0] <= "\u10ff":
            title = capital + title[1:]
    return namespace, title


def article_title(target: str, site: Site) -> str:
    """The normalised title of the article that `target` names, or `""` if it names none."""
    namespace, title = split_title(target, site)
    return title if namespace == ARTICLE else ""
