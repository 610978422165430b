from textual import events

from engine.triage import ledger


async def test_keys_typed_ahead_decide_one_story_each(console):
    async with console() as ana:
        first = [story.post.id for story in ana.listed[:4]]
        await ana.type("mexl")
        assert ana.verdicts() == list(zip(first, ["keep", "escalate", "dismiss", "later"], strict=True))
        await ana.see("[kept ana]", "[escalated ana]", "[dismissed ana]", "[later ana]", "5 of")
        await ana.press("u")
        await ana.see("Undid later on 1 story", "4 of")
        assert "[later" not in ana.screen
        await ana.press("U")
        await ana.see("[later ana]")
        await ana.press("v", "v")
        assert [story.post.id for story in ana.listed] == first[1:2]


async def test_text_is_never_run_as_commands(console):
    async with console() as ana:
        ana.console.post_message(events.Paste("mexmex"))
        await ana.type("/mex\x1b?xx\x1bsshelter\nm")
        assert ana.verdicts() == [(ana.listed[0].post.id, "keep")]
        assert "shelter" in ana.listed[0].post.text.lower()


async def test_escape_with_a_key_on_its_heels_is_two_keys(console):
    async with console() as ana:
        await ana.press("/")
        ana.console.post_message(events.Key("alt+j", "j"))
        await ana.see("2 of", "m keep")


async def test_notes_and_states_show_on_the_story(console):
    async with console() as ana:
        await ana.type("ncounty [/b] knows\nc\n")
        await ana.see("Story", "ana: county [/b] knows", "confirmed by ana")
        await ana.press("e")
        await ana.see("[escalated ana] [confirmed] [note]")


async def test_a_bulk_verdict_spares_decided_stories_and_is_undone_as_one(console):
    async with console() as ana:
        count, escalated = len(ana.listed), ana.post.id
        await ana.type("eAx")
        await ana.see(f"{count - 1} stories: dismissed")
        assert dict(ana.verdicts())[escalated] == "escalate"
        assert len(ana.verdicts()) == count
        await ana.type("uv")
        assert len(ana.listed) == count - 1
        await ana.type("  m")
        await ana.see("2 stories: kept")


async def test_two_operators_see_each_other_and_settle_a_dispute(console, monkeypatch):
    async with console("ana", size=(120, 36)) as ana, console("ben") as ben:
        await ana.see("ana with ben", "(ben here)")
        await ben.press("m")
        await ana.see("[kept ben]")
        await ana.press("j")
        monkeypatch.setattr(ledger, "_REACTION_SECONDS", 3600)  # however slow the machine, these two are at once
        await ana.press("e")
        await ben.press("x")
        await ben.see("ana chose escalate at the same moment")
        await ana.type("/is:disputed\n")
        await ana.see("[disputed] [escalated ana]", "dismissed by ben", "1 disputed")
        monkeypatch.setattr(ledger, "_REACTION_SECONDS", 0)
        await ana.press("m")
        await ben.until(lambda: "disputed" not in ben.screen and "[kept ana]" in ben.screen)


async def test_each_operator_comes_back_to_their_own_place(console):
    async with console("ana") as ana:
        await ana.type("sshelter\no/is:seeded\njjj")
        post = ana.post
    async with console("ben") as ben:
        await ben.see("odalys", "LIVE", " 1 of")
    async with console("ana", seed=None) as ana:
        await ana.see("shelter", "urgent first · /is:seeded", "4 of")
        assert ana.post == post
