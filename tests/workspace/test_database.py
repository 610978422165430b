import threading

from engine.workspace.database import Database


def test_a_writer_waits_for_another_to_finish_its_checkpoint(tmp_path):
    """SQLite's own locks let a commit overlap a checkpoint, which is what its WAL-reset bug needs."""
    one, other = (Database(tmp_path / "shared.db", "CREATE TABLE counts (n)", {}, "FULL") for _ in range(2))
    rival = threading.Thread(target=other.write, args=["INSERT INTO counts VALUES (1)"])
    with one._sole_writer():
        rival.start()
        rival.join(0.5)
        assert rival.is_alive() and one.rows("SELECT * FROM counts") == []
    rival.join()
    assert one.rows("SELECT * FROM counts") == [(1,)]


def test_a_verdict_is_synced_past_the_drives_cache(workspace):
    with workspace.decisions.database.transaction() as db:
        assert [db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("synchronous", "fullfsync")] == [2, 1]
