"""Telling, with no model, words that may be someone's own plea from words that are plainly news.

Stories and developments use this. Mistaking news for a plea costs a row in the list, but the reverse may hide a
call for help, so the list of plea words is long, and any of them overrides the signs of news.
"""

import re

from engine.text.words import LINK, body_bounds

UNSURE, PLEA, NEWS, SHORT = range(4)

# With fewer words than this, a text is never taken for a headline.
_HEADLINE_WORDS = 6
_PLEA_WORDS = frozenset(
    """i im me my we us our please pls plz sos help trapped stuck stranded need needs needed urgent urgently missing
    drowning buried roof rooftop attic upstairs children father mother husband wife cannot
    anyone someone somebody send call family kids baby grandma
    grandmother grandpa elderly pregnant wheelchair insulin oxygen bleeding apt apartment 🆘
    estoy estamos mi mis nuestro nuestra favor ayuda ayúdennos auxilio socorro atrapado atrapada atrapados atrapadas
    necesito necesita necesitamos urgente techo
    estou meu minha nós ajuda ajudem ilhados presos preso presa preciso precisamos telhado
    je nous mon notre svp aide aidez secours bloqués coincés piégés besoin toit
    siamo aiuto aiutateci bloccati intrappolati tetto ich wir bitte hilfe eingeschlossen brauchen dach
    mwen nou tanpri ede sekou bezwen anba ako kami namin tulong tulungan tabang saklolo kailangan bubong
    saya kita tolong bantuan terjebak terperangkap butuh atap lütfen yardım imdat enkaz mahsur acil
    tafadhali msaada saidia tusaidie tumekwama madad bachao hum phanse tôi cứu giúp kẹt
    я мы нас помогите помощь нужна нужен спасите крыше ми допоможіть врятуйте βοήθεια εγκλωβισμένοι""".split()  # noqa: SIM905
)
_ALSO_IN_HEADLINES = frozenset(("stranded", "missing", "children", "us"))
# In these scripts a word takes prefixes or endings, or has no spaces round it.
_PLEA_STEMS = re.compile(
    "نحن|ساعد|نجدة|محاصر|عالق|نحتاج|أنقذ|انقذ|استغاث|کمک|گیر|مدد|پھنس|بچا|मदद|बचा|फंस|फँस|हम|उद्धार|সাহায্য|বাঁচা|আটক|আমরা"
    "|உதவ|காப்பா|സഹായ|രക്ഷ|ช่วย|ติดอยู่|助け|救助|残され|閉じ|救命|被困|求助|我们|我們|살려|도와|갇|구조"
)
STREET_ADDRESS = re.compile(r"(?i)\d (?:\w+ ){1,3}(?:st|street|rd|road|ave|avenue|ln|lane|dr|drive|way|court|blvd)\b")
# Callers also write "police", "said" and "dead", so those are no sign of news.
_NEWS_WORDS = re.compile(
    r"\b(?:breaking|says|reports|officials?|authorities|government|govt|minister|governor|president|announce[sd]"
    r"|declare[sd]|issue[sd]|toll|kills|warning|advisory|según|selon|segundo)\b"
)
_TEASER = re.compile(r"(?:\.\.\.|…) ?\W?https?://|\bvia @|(?:\w:| [-|]) .{0,300}https?://")


def manner_of(post: str, normalised: str, wording: str) -> int:
    """UNSURE, PLEA, NEWS or SHORT, for a post, its normalised body and its comparable words."""
    words = wording.split()
    if not _PLEA_WORDS.isdisjoint(words):
        return PLEA
    if STREET_ADDRESS.search(wording) or not normalised.isascii() and _PLEA_STEMS.search(normalised):
        return PLEA
    if len(words) < _HEADLINE_WORDS:
        return SHORT
    return NEWS if _is_headline(post, normalised, words) else UNSURE


def may_be_a_call(post: str, normalised: str) -> bool:
    """Whether a post has any sign of a plea, other than a word such as "stranded" in a headline."""
    words = re.findall(r"\w+|🆘", LINK.sub("", normalised))
    signs = _PLEA_WORDS.intersection(words)
    if signs and not (signs <= _ALSO_IN_HEADLINES and _is_headline(post, normalised, words)):
        return True
    return bool(STREET_ADDRESS.search(normalised) or not normalised.isascii() and _PLEA_STEMS.search(normalised))


def _is_headline(post: str, normalised: str, words: list[str]) -> bool:
    # A link under a title in capitals, or after a teaser, is how sites and feeds pass an article on.
    is_title = "://" in post and 2 * sum(word.istitle() for word in post.split()) > len(words)
    return bool(_NEWS_WORDS.search(normalised) or is_title or _TEASER.search(post, body_bounds(post)[0]))
