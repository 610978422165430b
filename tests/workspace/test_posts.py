import pytest

from engine.reading.drop import DropFolder
from tests.service.helpers import store
from tests.support import posts_from
from tui.cli import main

ROW = "2024-09-10T08:31:07Z,{author},Water over the road at Mill Lane\n"
HEADER = "id,created_at,author,text\n"
INTACT = f"{HEADER}1833422942153097217,{ROW.format(author='Ana')}"
RUINED = f"{HEADER}1.83342E+18,{ROW.format(author='ana')}1.83342E+18,{ROW.format(author='ben')}"


@pytest.mark.parametrize("files", [(INTACT, RUINED), (RUINED, INTACT)])
def test_a_post_is_stored_once_though_a_spreadsheet_ruined_its_id_in_one_file(workspace, drop, files):
    folder = DropFolder(drop, {}, lambda file: None)
    for number, content in enumerate(files):
        (drop / f"{number}.csv").write_text(content)
        for arrival in folder.arrivals():
            workspace.posts.store(arrival)
    assert sorted(post.author.lower() for _, post in workspace.posts.after(0, -1)) == ["ana", "ben"]
    assert sum(record.duplicates for record in workspace.posts.files()) == 1


@pytest.mark.parametrize("files", [(INTACT, RUINED), (RUINED, INTACT)])
def test_a_purged_post_does_not_come_back_under_its_other_id(workspace, drop, files):
    folder = DropFolder(drop, {}, lambda file: None)
    for number, content in enumerate(files):
        workspace.posts.purge(list(workspace.posts.matching(None, "ana")))
        (drop / f"{number}.csv").write_text(content)
        for arrival in folder.arrivals():
            workspace.posts.store(arrival)
    assert [post.author for _, post in workspace.posts.after(0, -1)] == ["ben"]


@pytest.mark.parametrize("options", [["--older-than", "6m"], ["--older-than", "30d", "--author", ""]])
def test_a_purge_that_may_be_wider_than_meant_is_refused(workspace, drop, options):
    store(workspace, posts_from(["Old news"]))
    assert main(["purge", str(drop), "--workspace", str(workspace.folder), *options]) == 1
    assert workspace.posts.totals().posts == 1
