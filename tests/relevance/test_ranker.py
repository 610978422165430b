from dataclasses import replace

import numpy as np
import pytest

from engine.analysis import Analysis
from engine.pipeline.indexing import complete_snapshot
from engine.relevance.seed import Seed
from engine.triage.stories import reasons
from engine.triage.triage import Triage
from engine.triage.view import View
from tests.service.helpers import store
from tests.support import posts_from

PLACES = ["the marina", "the old mill", "the north bridge", "the school", "the trailer park", "the clinic"]
EVENT = [
    f"{said} {place}"
    for place in PLACES
    for said in (
        "Zelda is flooding the streets near",
        "Hurricane Zelda tore roofs off houses by",
        "Rescue crews pull families from Zelda floodwater at",
        "Storm surge from Zelda is rising fast at",
    )
]
UNNAMED = [
    "Water is coming into the house and we are stuck upstairs",
    "La tormenta arrancó el techo y la calle está inundada",
    "暴风雨过后街道被洪水淹没了",
    "Dozens of residents are stranded on top of their houses",
]
MATCHES = [
    f"{team} won the football match {when}" for team in ("Rovers", "United", "City") for when in ("today", "again")
]
CHATTER = MATCHES + [
    f"{who} {what}"
    for who in ("I just", "My sister", "We finally", "Somebody")
    for what in ("baked a lemon cake", "bought new shoes", "watched that comedy", "passed the maths exam", "got a cat")
]
TEXTS = EVENT + UNNAMED + CHATTER


@pytest.fixture(scope="module")
def analysis():
    return Analysis(posts_from(TEXTS, every=1))


@pytest.fixture(scope="module")
def survey(analysis):
    return analysis.survey(Seed.parse("zelda"))


def scores(survey, texts, by="relevance"):
    return getattr(survey, by)[[TEXTS.index(text) for text in texts]]


def test_posts_that_never_name_the_event_beat_chatter_in_any_language(survey):
    assert scores(survey, UNNAMED).min() > scores(survey, CHATTER).max()


def test_a_phrase_that_no_post_holds_is_searched_by_meaning(analysis):
    found = analysis.survey(Seed.parse("soccer victory"))
    assert {TEXTS[story] for story in found.ordered("relevance")[:6]} == set(MATCHES)
    assert "searching by meaning" in found.search.shortfall


def test_excluded_posts_go_last_and_are_not_dropped(analysis):
    order = [TEXTS[story] for story in analysis.survey(Seed.parse("zelda -marina")).ordered("relevance")]
    assert len(order) == len(TEXTS)
    assert all("marina" in text for text in order[-4:])


@pytest.mark.parametrize("encode", [0, 25])
def test_texts_that_the_encoder_has_not_read_get_comparable_scores(analysis, encode):
    partial = analysis.survey(Seed.parse("zelda"), encode=encode)
    assert partial.snapshot.encoded_count == encode
    assert scores(partial, EVENT).min() > scores(partial, CHATTER).max()


def test_a_verdict_moves_similar_posts(survey):
    def lead(verdicts):
        odds = replace(survey, relevant=verdicts).ranking.log_odds
        return odds[TEXTS.index(MATCHES[3])] - odds[TEXTS.index(CHATTER[-1])]

    assert lead({TEXTS.index(MATCHES[0]): True}) > lead({}) + 1


def test_a_few_wrong_verdicts_do_not_wreck_the_order(survey):
    verdicts = dict.fromkeys(range(0, 12), True) | {12: False, 13: False, TEXTS.index(CHATTER[-1]): True}
    adjusted = replace(survey, relevant=verdicts)
    assert scores(adjusted, EVENT[14:]).min() > scores(adjusted, CHATTER[:-1]).max()


def test_the_call_for_help_is_most_urgent_and_escalations_raise_similar_posts(survey):
    assert TEXTS[survey.ordered("urgency")[0]] in (UNNAMED[0], UNNAMED[3])
    adjusted = replace(survey, escalated={TEXTS.index(EVENT[3]): True})
    gains = scores(adjusted, EVENT, "urgency") - scores(survey, EVENT, "urgency")
    assert gains[7::4].mean() > max(0, gains[5::4].mean())


def test_reasons_name_the_words_and_the_stage(survey):
    why = reasons(survey, 0)
    assert (why.words[0], why.stage, why.holds_seed) == ("zelda", "encoder", True)


@pytest.mark.parametrize(
    "texts", [[], ["🙏"], ["zelda"], ["zelda one", "zelda two"], ["no seed here", "nor here"], EVENT]
)
@pytest.mark.parametrize("by", ["relevance", "urgency"])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_tiny_and_one_sided_streams_are_ranked_whole(analysis, texts, by):
    tiny = Analysis(posts_from(texts))
    tiny.model = analysis.model
    ranked = list(tiny.ranked(tiny.survey(Seed.parse("zelda"), by=by), by, top=0))
    assert len(ranked) == len(texts)
    assert all(np.isfinite(row.score) and 0 <= row.score <= 100 for row in ranked)


def test_a_verdict_affects_only_the_seeds_that_it_was_about(analysis, workspace):
    store(workspace, analysis.posts)
    triage, snapshot = Triage(workspace, "ana"), complete_snapshot(workspace)
    triage.look(View("zelda"), snapshot).ledger.decide(analysis.posts[0], "verdict", "keep")
    assert triage.look(View("Zelda, surge"), snapshot).survey.relevant == {0: True}
    assert triage.look(View("football"), snapshot).survey.relevant == {}
