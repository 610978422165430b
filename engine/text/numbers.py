"""The numbers that a text states, as digits or as words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.text.words import LINK, MENTION

# Spellings are parted by spaces and values by commas. Words that are also articles, such as "un", are left out.
_WORDS = (
    "1 one, 2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, 11 eleven, 12 twelve dozen, "
    "13 thirteen, 14 fourteen, 15 fifteen, 16 sixteen, 17 seventeen, 18 eighteen, 19 nineteen, 20 twenty, 30 thirty, "
    "40 forty, 50 fifty, 60 sixty, 70 seventy, 80 eighty, 90 ninety",
    "2 dos, 3 tres, 4 cuatro, 5 cinco, 6 seis, 7 siete, 8 ocho, 9 nueve, 10 diez, 11 once, 12 doce docena, 13 trece, "
    "14 catorce, 15 quince, 16 dieciséis dieciseis, 17 diecisiete, 18 dieciocho, 19 diecinueve, 20 veinte, "
    "21 veintiuno veintiún veintiuna, 22 veintidós veintidos, 23 veintitrés veintitres, 24 veinticuatro, "
    "25 veinticinco, 26 veintiséis veintiseis, 27 veintisiete, 28 veintiocho, 29 veintinueve, 30 treinta, 40 cuarenta, "
    "50 cincuenta, 60 sesenta, 70 setenta, 80 ochenta, 90 noventa, 100 cien centenar, 200 doscientos doscientas, "
    "300 trescientos trescientas, 400 cuatrocientos, 500 quinientos quinientas",
    "2 dois duas, 3 três, 4 quatro, 7 sete, 8 oito, 9 nove, 10 dez, 11 onze, 12 doze, 13 treze, 14 quatorze catorze, "
    "15 quinze, 16 dezesseis, 17 dezessete, 18 dezoito, 19 dezenove, 20 vinte, 30 trinta, 40 quarenta, 50 cinquenta, "
    "60 sessenta, 80 oitenta, 100 cem, 200 duzentos duzentas, 300 trezentos trezentas, 500 quinhentos quinhentas",
    "2 due, 3 tre, 4 quattro, 5 cinque, 6 sei, 7 sette, 8 otto, 10 dieci, 11 undici, 12 dodici, 13 tredici, "
    "14 quattordici, 15 quindici, 16 sedici, 17 diciassette, 18 diciotto, 19 diciannove, 20 venti, 30 trenta, "
    "40 quaranta, 50 cinquanta, 60 sessanta, 70 settanta, 80 ottanta, 90 novanta, 200 duecento, 300 trecento, "
    "500 cinquecento, 2000 duemila, 3000 tremila, 4000 quattromila, 5000 cinquemila, 10000 diecimila",
    "2 deux, 3 trois, 4 quatre, 5 cinq, 7 sept, 8 huit, 9 neuf, 10 dix, 12 douze, 13 treize, 16 seize, 20 vingt, "
    "30 trente, 40 quarante, 50 cinquante, 60 soixante, 100 cent",
    "2 dalawa dalawang, 3 tatlo tatlong, 4 apat, 5 lima limang, 6 anim, 7 pito pitong, 8 walo walong, 9 siyam, "
    "10 sampu sampung, 20 dalawampu dalawampung, 30 tatlumpu tatlumpung, 50 limampu limampung",
    "1 один одна одного, 2 два две двое двух, 3 три трое трех трёх, 4 четыре четверо четырех, 5 пять пятеро пяти, "
    "6 шесть шестеро шести, 7 семь семеро семи, 8 восемь восьми, 9 девять девяти, 10 десять десяти, 11 одиннадцать, "
    "12 двенадцать, 15 пятнадцать, 20 двадцать двадцати, 30 тридцать тридцати, 40 сорок сорока, 50 пятьдесят, "
    "100 сто ста, 200 двести, 300 триста, 500 пятьсот",
    "2 اثنان اثنين اثنتين, 3 ثلاث ثلاثة, 4 أربع أربعة اربع اربعة, 5 خمس خمسة, 6 ست ستة, 7 سبع سبعة, 8 ثماني ثمانية, "
    "9 تسع تسعة, 10 عشر عشرة, 20 عشرون عشرين, 30 ثلاثون ثلاثين, 40 أربعون أربعين, 50 خمسون خمسين, 100 مئة مائة",
)
_SCALES = (
    "100 hundred cento ciento, 1000 thousand mil mille mila libo libong тысяча тысячи тысяч тыс ألف الف آلاف, "
    "100000 lakh lakhs lac lacs, 10000000 crore crores, 1000000000 billion bn, 1000000 million mln millón millon "
    "millones milhão milhões milhoes milione milioni milyon milyong миллион миллиона миллионов млн مليون ملايين"
)
# The halves keep a vague count apart from any exact one.
_VAGUE = (
    "24.5 dozens decenas docenas dezenas decine dizaines десятки عشرات العشرات, "
    "200.5 hundreds cientos centenares centenas centinaia centaines daan-daang сотни مئات المئات, "
    "2000.5 thousands miles millares milhares migliaia milliers libo-libo libu-libong libo-libong الآلاف الاف, "
    "2000000.5 millions миллионы الملايين"
)
# These are everyday words of another language, so they count only beside a word that shows their own.
_SPANISH = "el los las y del muertos heridos personas desaparecidos fallecidos hay"
_ITALIAN = "di il della sono gli morti feriti vittime dispersi persone"
_FRENCH = "les des et du morts blessés personnes disparus"
_TAGALOG = "ang ng mga sa na patay sugatan"
_NEEDS_COMPANY = {
    word: frozenset(company.split())
    for words, company in (
        ("dos once quince doce miles", _SPANISH),
        ("due sei tre otto venti mila", _ITALIAN),
        ("sept neuf seize cent", _FRENCH),
        ("lima anim pito", _TAGALOG),
        ("doze dez", "em os um uma mortos feridos pessoas"),
    )
    for word in words.split()
}
_JOINS = frozenset(("and", "y", "e", "et", "-"))
_SUFFIXES = {"k": 1e3, "mn": 1e6, "bn": 1e9}
_NOT_ONE_AFTER = frozenset(("no", "any", "every", "some", "this", "that", "the", "which", "loved", "big"))
_MOST_DIGITS = 15


def _table(*lines: str) -> dict[str, float]:
    entries = (entry.split() for line in lines for entry in line.split(","))
    return {word: float(value) for value, *words in entries for word in words}


_UNITS, _MULTIPLIERS, _ROUGH = _table(*_WORDS), _table(_SCALES), _table(_VAGUE)
NUMBER_WORDS = frozenset(_UNITS | _MULTIPLIERS | _ROUGH)

_TOKEN = re.compile(
    r"\d{1,3}(?: 000)+(?!\d)|\d+(?:[.,٫٬]\d+)*|(?:lib[ou]|daan)-(?:libo|daa)\w*|[^\W\d_]+|[^\w\s]", re.UNICODE
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*(?:[,. ]\d{3})+")
_MARKS = str.maketrans("٫٬", ".,")


class Number(NamedTuple):
    first: int
    after: int
    """It is `tokens[first:after]`."""
    value: float


def is_vague(value: float) -> bool:
    """Whether the value stands for a word such as "dozens"."""
    return value in _ROUGH.values()


def tokens_of(normalised: str) -> list[str]:
    """Words, runs of digits and single marks. A link or a mention leaves only a "|"."""
    if "@" in normalised or "/" in normalised or "…" in normalised:
        normalised = MENTION.sub("|", LINK.sub("|", normalised))
    return _TOKEN.findall(normalised)


def numbers_in(normalised: str) -> frozenset[float]:
    """Every number that a normalised text states, outside links and mentions."""
    return frozenset(number.value for number in find_numbers(tokens_of(normalised)))


def find_numbers(tokens: Sequence[str]) -> Iterator[Number]:
    after = 0
    for at, token in enumerate(tokens):
        if at >= after and (token in NUMBER_WORDS or token[0].isdecimal()):
            if token[0].isdecimal():
                found = _from_digits(tokens, at)
            else:
                found = [_from_words(tokens, at)] if _is_number_here(tokens, at) else []
            for number in found:
                after = number.after
                yield number


def _is_number_here(tokens: Sequence[str], at: int) -> bool:
    word = tokens[at]
    if word == "one":
        return not (at and tokens[at - 1] in _NOT_ONE_AFTER) and "of" not in tokens[at + 1 : at + 2]
    return word not in _NEEDS_COMPANY or not _NEEDS_COMPANY[word].isdisjoint(tokens)


def _from_digits(tokens: Sequence[str], at: int) -> list[Number]:
    digits = tokens[at]
    if not digits.isascii():
        digits = "".join(str(int(mark)) if mark.isdecimal() else mark for mark in digits.translate(_MARKS))
    if _GROUPED.fullmatch(digits):
        parts = [re.sub(r"\D", "", digits)]
    elif digits.count(".") + digits.count(",") <= 1:
        parts = [digits.replace(",", ".")]
    else:  # a date or a list
        parts = re.split("[.,]", digits)
    values = [float(part) for part in parts if len(part) <= _MOST_DIGITS]
    following = tokens[at + 1] if at + 1 < len(tokens) else ""
    scale = _SUFFIXES.get(following) or _MULTIPLIERS.get(following) or {"dozen": 12, "millions": 1e6}.get(following)
    if scale and len(values) == 1:
        return [Number(at, at + 2, round(values[0] * scale, 3))]
    return [Number(at, at + 1, value) for value in values]


def _from_words(tokens: Sequence[str], first: int) -> Number:
    if (rough := _ROUGH.get(tokens[first])) is not None:
        larger = _ROUGH.get(tokens[first + 2], 0) if first + 2 < len(tokens) else 0
        if larger > rough and tokens[first + 1] in ("of", "de", "di"):  # "hundreds of thousands"
            return Number(first, first + 3, int(rough) * int(larger) / 2 + 0.5)
        return Number(first, first + 1, rough)
    total, group, room, at, after = 0.0, 0.0, float("inf"), first, first
    while at < len(tokens):
        word = tokens[at]
        if word == "dozen" and 0 < group < 10:
            group, room = group * 12, 0
        elif (unit := _UNITS.get(word)) is not None and unit < room:
            group, room = group + unit, 100 if unit >= 100 else 10 if unit >= 20 and not unit % 10 else 0
        elif (scale := _MULTIPLIERS.get(word)) is not None and group < scale and not 0 < total <= scale:
            total, group = (total, (group or 1) * scale) if scale == 100 else (total + (group or 1) * scale, 0)
            room = scale
        elif word in _JOINS and at == after and room:
            at += 1
            continue
        else:
            break
        at = after = at + 1
    return Number(first, after, total + group)
