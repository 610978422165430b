"""The words that drift and topics leave out. The ranker still sees them, so they change no score."""

import re
from functools import cache

from engine.text.words import worth_listing

_LANGUAGES = ("ar", "de", "es", "fr", "hi", "id", "it", "nl", "pt", "ru", "tl", "tr", "ur")

# The library has no Hindi or Urdu in Latin letters, few of Tagalog's particles, and no chat spellings.
_ALSO = """aap ab abhi agar apna apne apni aur bahut bhi bohat diya gaya gayi gaye hai hain hi ho hoga hota hua hum
    isko jab jo ka kar karna karo ke kay ki kia kisi kiya koi kuch kya kyu kyun lekin liye mai mein mera mere meri nahi
    nahin ne nhi par pe phir raha rahe rahi sab sath tak tha thi toh tum unka wala wale wali wo woh ya ye yeh
    ba daw diyan dyan eh kasi kayo kaya lang na naman nang natin nga nila niyo nyo pala pag raw rin sana si talaga wala
    yan yun yung aja dgn gak jg nya sdh tdk udah utk yg pra pro vc tá pq xq
    via cc lol omg pls plz dont cant didnt thats ive also""".split()  # noqa: SIM905

# These are on the library's lists, but are English words, names of places, or words that report something.
_SPARED = """aid air bad bank bare ben bin car care cent come dare die dire door elf era fine force fort front gens
    general hat inner kind last late local lot male man mare media men mine minus miss multiple net nice nova off once
    onto pan pays plus possible press rare relative sale sea sent six son state stop suit tag ten ton total van war
    weg wit zero bari lima salvo falta apoio pessoas persone personnes gente tinggi naik
    вода война город дорога дом земля жизнь женщина люди машина москва найти ребенок россия свет улица
    человек""".split()  # noqa: SIM905

# What is left of a link that was cut short, or written without its scheme.
_LINK_PIECE = re.compile(r"ht|htt|https?\w*|www|co|com|org|html?|php|ly|gl|fb|youtu|tinyurl|dlvr|ift|tt|utm_\w+")
# Bulletins carry the time of day, which is new in every hour and tells nothing.
_CLOCK_PIECE = re.compile(r"\d*[ap]m|[ecmp][sd]t|gmt|utc")


@cache
def _stop_words() -> frozenset[str]:
    from stopwordsiso import stopwords

    return frozenset(stopwords(_LANGUAGES)).union(_ALSO).difference(_SPARED)


def _is_piece(word: str) -> bool:
    return bool(_LINK_PIECE.fullmatch(word) or _CLOCK_PIECE.fullmatch(word))


def is_telling(word: str) -> bool:
    """Whether the word says something by itself about what is happening."""
    return worth_listing(word) and word not in _stop_words() and not _is_piece(word)
