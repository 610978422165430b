"""The word lists of `claims.py`. All are for text in lower case, without accents."""

import re

_DEATH = (
    r"dead|deaths?|di(?:es|ed)|die(?= in\b| as\b| after\b|\W*$)|kill\w*|toll|bodies|fatalit\w+|lives"
    r"|muert\w+|muer[eo]n?|muri\w+|fallecid\w+|mort[eiosa]s?|morts?|morre\w+|mata\w*|tues?|vittime|patay"
    r"|toten?|doden|tewas\w*|meninggal|погиб\w*|قتل\w*|قتيل\w*|مقتل|وفاة"
)
DEATH = re.compile(rf"\b(?:{_DEATH})\b")
# Each is one sense, in several languages. Two posts agree only if they hold the same senses.
SENSES = [
    re.compile(rf"\b(?:{sense})\b")
    for sense in (
        r"no|not|never|none|nobody|nothing|neither|without|cannot|yet to|\w+n't"
        r"|(?:is|are|was|were|do|does|did|ca|wo|has|have|had|should|could|would|must|ai)nt|nunca|sin|ningun\w*|nadie|nao"
        r"|sem|nenhum\w*|non|senza|nessun\w*|pas|aucun\w*|sans|nicht|kein\w*|ohne|niet|geen|nie|inte|ikke|hindi|walang?"
        r"|tidak|bukan|belum|nahi\w*|yok|degil|khong|δεν|не|нет|без|لا|لم|لن|ليس|بدون|नहीं",
        r"false|fake|hoax|untrue|wrong|incorrect|rumou?rs?|den(?:y|ies|ied)|unconfirmed|fals[oa]|desmi\w+|faux",
        r"could|might|may (?:be|have)|about to|expected|feared|likely|possible|threat(?:en)?s?|risk|if"
        r"|podrian?|pourrait",
        r"(?:re-?)?open(?:s|ed|ing)?|re?abiert[oa]s?|re?abert[oa]s?|r?ouverte?s?|(?:ri)?apert[oaie]|passable",
        r"clos(?:e[sd]?|ing|ures?)|shuts?|blocked|impassable|cerrad[oa]s?|fechad[oa]s?|fermee?s?|chius[oaie]",
        r"lift(?:s|ed)|cancel\w*|restor\w+|resum\w+|expire[sd]|ended|contained|levantad[oa]|restablec\w+|annul\w+",
        r"reced\w+|falling|dropping|subsid(?:e[sd]?|ing)|weaken\w*|downgraded",
        r"safe|seguro|segura|potable",
        r"unsafe|contaminat\w+",
        r"found|rescued|located|encontrad[oa]s?|rescatad[oa]s?|resgatad[oa]s?|retrouvee?s?",
        _DEATH,
        r"injur\w+|hurt|wound\w*|herid\w+|lesionad\w+|ferid\w+|ferit\w+|bless(?:es|ees)|sugatan|verletzt\w*|luka"
        r"|ранен\w*|пострада\w+|جرحى|مصاب\w*|إصابة",
        r"missing|unaccounted|desaparecid\w+|dispers[io]|disparue?s?|nawawala|vermisst\w*|hilang|пропа\w+|مفقود\w*",
        r"e[vw]a[ck]u\w+|sfollati|mengungsi|эваку\w+",
    )
]
# Someone may be in danger now, although nobody asks for anything.
IN_PERIL = re.compile(
    r"\b(?:sinking|voices|scream\w*|cries|labou?r|blood|wanted|unconscious|rubble|clinging|alive|inside|waiting)\b"
)
FILLER = frozenset(
    """people persons least say says said report reports reported breaking update news via rt mt amp due caused
    following massive huge major large""".split()  # noqa: SIM905
)
SYNONYMS = {
    word: words.split()[0]
    for words in (
        "home homes house houses",
        "blast blasts explosion explosions",
        "quake earthquake tremor",
        "flood floods flooding floodwater floodwaters",
        "fire fires blaze wildfire",
        "rise rises risen rose climbs mounts reaches hits",
        "power electricity",
        "destroy destroys destroyed wrecked razed",
        "plant factory facility",
    )
    for word in words.split()
}
