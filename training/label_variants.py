"""Data augmentation: real posts in another letter case or with other place names, and invented posts."""

import random
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from engine.labels.spans import Span
from training.label_gazetteer import place_names
from training.label_posts import Labelled

INVENTED = Path(__file__).with_name("label_invented.txt")
_FILLINGS = 12

_SLOT = re.compile(r"\{(\w+)\}")
_MARKED = re.compile(r"\[([^|\]]+)\|(\w+)\]")
_SLOTS = {  # each has a label, or none, and its choices
    "address": ("place", "{number} {name} {way}/{number} {name} {way}/{digit}{digit} {name} {way}"),
    "street": ("place", "{name} {way}"),
    "road": ("place", "I-{digit}{digit}/Highway {digit}/Route {digit}{digit}/Hwy {number}/{name} Bridge"),
    "building": ("place", "{name} Hospital/{name} High School/{name} Church/{name} Mall/{name} Community Center"),
    "town": ("place", "{name}"),
    "land": ("place", "{country}"),
    "people": ("people", "{count} people/{count} residents/{count} kids/{count} families/{count} adults/a family"),
    "ago": ("time", "{count} minutes ago/{count} hours ago/an hour ago/{count} days ago/{count} mins ago"),
    "clock": ("time", "{digit}pm/{digit} am/{digit}:30 pm/1{digit}:15/noon/midnight"),
    "when": ("time", "tonight/this morning/last night/tomorrow/today/Monday/Friday night"),
    "body": ("organization", "police/firefighters/Red Cross/Coast Guard/paramedics/Salvation Army/National Guard"),
    "hazard": ("danger", "fire/flooding/gas leak/landslide/explosion/smoke/flash flood/tornado"),
    "harm": ("fact", "closed/flooded/blocked/washed out/under water/impassable"),
    "hurt": ("fact", "injured/killed/trapped/hurt/wounded/missing"),
    "need": ("resource", "drinking water/food/blankets/insulin/oxygen/baby formula/sandbags/water/medicine"),
    "weapon": ("weapon", "gun/knife/rifle/machete/handgun/pipe bomb/shotgun/pistol/grenade"),
    "thing": ("", "this {art}/that {art}/her new {art}/your {art}/the {art}"),
    "art": ("", "album/track/beat/remix/outfit/episode/burrito/playlist/tune/verse/haircut/video"),
    "praise": ("", "fire/fire/straight fire/so fire/the bomb/a blast/killer"),
    "flop": ("", "disaster/train wreck/catastrophe"),
    "way": ("", "St/Street/Ave/Avenue/Rd/Road/Dr/Drive/Lane/Blvd/Ct/Way"),
    "count": ("", "two/three/four/five/six/ten/twenty/{digit}/{digit}/{digit}{digit}"),
    "number": ("", "{digit}/{digit}0{digit}/{digit}{digit}{digit}/1{digit}{digit}0"),
    "digit": ("", "1/2/3/4/5/6/7/8/9"),
    "plain name": ("", "Oak/Maple/Main/Pine/Cedar/Park/Mill/Church/Lake/Hill/Birch/King/High/Willow/5th/River/Ash"),
    "zh_town": ("place", "北京/上海/云南/甘肃省/郑州市/广东/台湾/汶川县/长江大桥/武汉/青海/福建/花莲/中山路/河北/日本"),
    "zh_when": ("time", "今天/昨晚/今天上午/明天/凌晨{digit}点/周一/{digit}月{digit}日"),
    "zh_hazard": ("danger", "地震/洪水/火灾/台风/爆炸/泥石流/山体滑坡/暴雨/龙卷风"),
    "zh_people": ("people", "{digit}人/{digit}{digit}人/居民/多人/村民/三名儿童/群众"),
    "zh_harm": ("fact", "死亡/受伤/失踪/被困/遇难/失联"),
    "zh_body": ("organization", "警方/消防员/红十字会/政府/救援队/气象局"),
    "zh_need": ("resource", "饮用水/食物/帐篷/药品/毛毯/物资"),
    "ja_town": ("place", "東京/大阪/石川県/仙台市/北海道/福島/能登半島/広島/多摩川/渋谷駅/沖縄/神戸/トルコ/ハワイ"),
    "ja_when": ("time", "今日/今夜/昨日/今朝/午後{digit}時/月曜日"),
    "ja_hazard": ("danger", "地震/津波/火事/台風/大雨/土砂崩れ/洪水/噴火"),
    "ja_people": ("people", "{digit}人/{digit}{digit}人/住民/子ども/高齢者/被災者"),
    "ja_harm": ("fact", "死亡/負傷/けが/孤立/行方不明"),
    "ja_body": ("organization", "警察/消防/自衛隊/気象庁/政府"),
    "ja_need": ("resource", "水/食料/毛布/薬/おむつ/ガソリン"),
    "th_town": ("place", "กรุงเทพ/ภูเก็ต/เชียงราย/หาดใหญ่/อยุธยา/ขอนแก่น/สงขลา/นครสวรรค์"),
    "th_when": ("time", "วันนี้/เมื่อคืน/เช้านี้/เมื่อวาน"),
    "th_hazard": ("danger", "น้ำท่วม/ไฟไหม้/แผ่นดินไหว/พายุ/ดินถล่ม"),
    "th_people": ("people", "ชาวบ้าน/ประชาชน/เด็ก/ผู้ประสบภัย"),
    "th_harm": ("fact", "บาดเจ็บ/เสียชีวิต/สูญหาย"),
    "th_need": ("resource", "น้ำดื่ม/อาหาร/เรือ/ผ้าห่ม"),
}


def variants(post: Labelled) -> list[Labelled]:
    """The post in lower or upper case, and with its places renamed, where that changes it."""
    rng = random.Random(post.text)
    renamed = _renamed(post, rng)
    recased = _recased(rng.choice([post, renamed]), rng) if rng.random() < 0.6 else post
    return [variant for variant in (renamed, recased) if variant.text != post.text]


def invented_posts() -> list[Labelled]:
    rng = random.Random(1)
    lines = [line for line in INVENTED.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    marked = dict.fromkeys(_filled(line, rng) for line in lines for _ in range(_FILLINGS))
    return [_unmarked(text[0].upper() + text[1:] if rng.random() < 0.5 else text) for text in marked]


def _filled(template: str, rng: random.Random) -> str:
    def fill(slot: re.Match[str]) -> str:
        if slot[1] == "country":
            return rng.choice(_names(rng.choice(("country", "state"))))
        if slot[1] == "name" and rng.random() < 0.6:
            return _any_name(rng)
        label, choices = _SLOTS["plain name" if slot[1] == "name" else slot[1]]
        words = _filled(rng.choice(choices.split("/")), rng)
        return f"[{words}|{label}]" if label else words

    return _SLOT.sub(fill, template)


def _unmarked(marked: str) -> Labelled:
    text, spans, done = "", [], 0
    for match in _MARKED.finditer(marked):
        text += marked[done : match.start()] + match[1]
        spans.append(Span(len(text) - len(match[1]), len(text), match[2]))
        done = match.end()
    return Labelled("", "invented", text + marked[done:], tuple(spans))


def _recased(post: Labelled, rng: random.Random) -> Labelled:
    text = post.text.lower() if rng.random() < 0.65 else post.text.upper()
    return replace(post, text=text) if len(text) == len(post.text) else post


@cache
def _names(kind: str) -> list[str]:
    return [name for name in place_names()[kind] if re.fullmatch(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?", name)]


def _any_name(rng: random.Random) -> str:
    kinds = ("country", "state", "city", "region", "town", "village")
    name = rng.choice(_names(rng.choice(kinds)))
    if rng.random() < 0.25:  # most small places are in no list
        name = name[: len(name) // 2 + 1].strip() + rng.choice(_names("village"))[-4:].split()[-1].lower()
    return name


def _renamed(post: Labelled, rng: random.Random) -> Labelled:
    """An event repeats a few names thousands of times. Other names force the network to read the sentence."""
    known = post.places if post.places is not None else [s for s in post.spans or () if s.label == "place"]
    new_names: dict[str, str] = {}
    for start, end, _ in reversed(known):
        old = post.text[start:end]
        edges = [edge for span in (*(post.spans or ()), *known) for edge in span[:2]]
        if not old.isascii() or not old.istitle() or old.count(" ") > 1 or any(start < edge < end for edge in edges):
            continue
        new = new_names.setdefault(old, _any_name(rng))
        new = new.replace(" ", "") if post.text[start - 1 : start] == "#" else new
        post = replace(
            post,
            text=post.text[:start] + new + post.text[end:],
            spans=_shifted(post.spans, end, len(new) - len(old)),
            places=_shifted(post.places, end, len(new) - len(old)),
        )
    return post


def _shifted(spans: tuple[Span, ...] | None, offset: int, by: int) -> tuple[Span, ...] | None:
    if spans is None:
        return None
    return tuple(Span(s.start + by * (s.start >= offset), s.end + by * (s.end >= offset), s.label) for s in spans)
