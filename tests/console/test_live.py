"""Consoles beside a running engine."""

from engine.workspace.workspace import Workspace
from tests.console.driver import working
from tests.support import START, posts_from, serving, write_posts


async def test_from_an_empty_folder_to_twenty_posts_without_a_seed_or_an_encoder(tmp_path, drop, storm, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "WATCHFLOOR_MODELS"):
        monkeypatch.setenv(name, str(tmp_path / "no-models"))
    async with working(tmp_path / "workspace", drop.resolve(), seed=None) as ana:
        await ana.see("Seed:", "No posts yet", "Drift needs a seed")
        await ana.type("odalys\nx")
        await ana.see("No story is under the cursor")
        write_posts(drop / "first.jsonl", storm[:20])
        await ana.see("20 posts", "No language model", "briefing", "LIVE", "judged on", "2 Drift · 14 Sep")
        assert "odalys" in ana.post.text.lower()


async def test_new_posts_wait_for_a_reader_ring_a_watch_and_are_not_missed(copy, drop):
    calls = [f"Odalys: we are trapped on the roof at {number} Zebra Lane, send a boat now" for number in (4, 17, 230)]
    with Workspace(copy) as workspace, serving(workspace, drop):
        async with working(copy, drop.resolve()) as ana:
            rung = []
            ana.session.on_alarm = lambda: rung.append(True)
            await ana.type("wazebra\n\x1bo" + "j" * 100)
            await ana.see("watches 0", "101 of")
            post, order = ana.post, ana.session.list.order.tolist()
            write_posts(drop / "calls.jsonl", posts_from(calls, start=START + 14 * 3600))
            await ana.see("+3 new", "3 (3!)")
            await ana.until(lambda: rung)
            assert (ana.post, ana.session.list.order.tolist()) == (post, order)

            row = next(number for number, line in enumerate(ana.lines) if "▶" in line)
            await ana.press("r")
            await ana.see("unseen above (N)")
            assert ana.post == post
            assert "▶" in ana.lines[row]
            visited = []
            while ana.session.list.unseen:
                await ana.type("N")
                visited.append(ana.post.text)
            assert set(calls) <= set(visited)

            await ana.type('s"animals that need a dry place"\n')
            await ana.see("searching by meaning")
