"""Telling, with no model, words that may be someone's own plea from words that are plainly news.

Only the folding of stories uses this. Taking news for a plea costs a row in the list, and the reverse may hide a
call for help, so the plea words are many and they win.
"""

import re

UNSURE, PLEA, NEWS, SHORT = range(4)

# With fewer words than this, a text is never taken for a headline.
_HEADLINE_WORDS = 6
_PLEA_WORDS = frozenset(
    """i im me my we us our please pls plz sos help trapped stuck stranded need needs needed urgent urgently missing
    drowning buried roof rooftop attic upstairs anyone someone somebody send call family kids baby grandma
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
# In these scripts a word takes prefixes or endings, or has no spaces round it.
_PLEA_STEMS = re.compile(
    "نحن|ساعد|نجدة|محاصر|عالق|نحتاج|أنقذ|انقذ|استغاث|کمک|گیر|مدد|پھنس|بچا|मदद|बचा|फंस|फँस|हम|उद्धार|সাহায্য|বাঁচা|আটক|আমরা"
    "|உதவ|காப்பா|സഹായ|രക്ഷ|ช่วย|ติดอยู่|助け|救助|残され|閉じ|救命|被困|求助|我们|我們|살려|도와|갇|구조"
)
STREET_ADDRESS = re.compile(r"(?i)\d (?:\w+ ){1,3}(?:st|street|rd|road|ave|avenue|ln|lane|dr|drive|way|court|blvd)\b")
_NEWS_WORDS = re.compile(
    r"\b(?:breaking|says?|said|reports?|reported|officials?|authorities|police|government|govt|minister|governor"
    r"|president|announce[sd]|declare[sd]|issue[sd]|toll|kill(?:s|ed)|dead|warning|advisory|según|selon|segundo)\b"
)


def manner_of(normalised: str, wording: str) -> int:
    """UNSURE, PLEA, NEWS or SHORT, for a folded text and its comparable words."""
    words = wording.split()
    if not _PLEA_WORDS.isdisjoint(words):
        return PLEA
    if STREET_ADDRESS.search(wording) or not normalised.isascii() and _PLEA_STEMS.search(normalised):
        return PLEA
    if len(words) < _HEADLINE_WORDS:
        return SHORT
    return NEWS if _NEWS_WORDS.search(normalised) else UNSURE
