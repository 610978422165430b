from engine.pipeline.indexing import complete_snapshot
from engine.triage.triage import Triage
from engine.triage.view import View
from tests.support import serving, wait_for


def test_a_verdict_on_a_cut_line_stays_with_the_finished_post(workspace, drop):
    def held():
        return {post.text: post for _, post in workspace.posts.after(0, -1)}

    def look():
        return Triage(workspace, "ana").look(View(queue="escalate"), complete_snapshot(workspace))

    (drop / "calls.txt").write_text("The shelter is open tonight\nStuck on the roof at")
    with serving(workspace, drop):
        cut = wait_for(lambda: held().get("Stuck on the roof at"))
        look().ledger.decide(cut, "verdict", "escalate")
        with (drop / "calls.txt").open("a") as file:
            file.write(" 14 Elm St\n")
        wait_for(lambda: "Stuck on the roof at 14 Elm St" in held())
    listing = look()
    assert [story.post.text for story in listing.stories(listing.order.tolist())] == ["Stuck on the roof at 14 Elm St"]
