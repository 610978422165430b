"""Commands on a workspace, which work whether or not an engine runs."""

import getpass
import os
import time
from argparse import Namespace
from typing import TYPE_CHECKING

from engine.clock import iso, parse_moment, zone_named
from engine.errors import WatchfloorError
from engine.service.status import engine_runs, read_status
from engine.text.safety import one_line
from engine.triage.view import View
from engine.workspace.workspace import Workspace, workspace_for
from tui.output import chosen_format, destination, emit, messages

if TYPE_CHECKING:
    from engine.triage.desk import Desk, Listing


def operator_name(named: str | None) -> str:
    return one_line(named or os.environ.get("WATCHFLOOR_OPERATOR") or getpass.getuser())[:24]


def _open(arguments: Namespace) -> Workspace:
    return Workspace(workspace_for(arguments.drop, arguments.workspace))


def _look(workspace: Workspace, operator: str, view: View) -> tuple["Desk", "Listing"]:
    from engine.service.publisher import complete_snapshot
    from engine.triage.desk import Desk

    desk = Desk(workspace, operator)
    return desk, desk.look(view, complete_snapshot(workspace))


def status(arguments: Namespace) -> None:
    with _open(arguments) as workspace:
        totals, running = workspace.posts.totals(), engine_runs(workspace.folder)
        engine = read_status(workspace.folder) if running else None
        row = {
            "posts": totals.posts,
            "files": totals.files,
            "rejected": totals.rejected,
            "unreadable": totals.unreadable,
            "engine": engine.doing if engine else "starting" if running else "stopped",
            "problems": " ".join(engine.problems.values()) or None if engine else None,
            "last_arrival": iso(totals.last_arrival),
            "operators": ", ".join(dict.fromkeys(console.operator for console in workspace.floor.present())) or None,
            "workspace": one_line(str(workspace.folder)),
        }
    emit([row], list(row), arguments.format, dict.fromkeys(("posts", "files", "rejected", "engine", "workspace")))
    if row["problems"] and chosen_format(arguments.format) == "table":
        messages.say(str(row["problems"]))


def export(arguments: Namespace) -> None:
    from engine.handover.export import FIELDS, export_rows

    placed = chosen_format(arguments.format, arguments.output) == "geojson"
    with _open(arguments) as workspace:
        _, listing = _look(workspace, "", View())
        rows = export_rows(listing, every_post=arguments.all, placed=placed, masked=not arguments.unmasked)
        table = dict.fromkeys(("created_at", "verdict", "operator", "text"))
        emit(rows, FIELDS, arguments.format, table, arguments.output)


def report(arguments: Namespace) -> None:
    from engine.handover.report import Report

    operator = operator_name(arguments.operator)
    with _open(arguments) as workspace:
        own = workspace.floor.place(operator).get("view", {})
        seed = arguments.seed or own.get("seed") or workspace.decisions.setting("seed", "")
        view = View(seed, zone=arguments.zone or own.get("zone", "UTC"))
        since = parse_moment(arguments.since, time.time(), zone_named(view.zone)) if arguments.since else None
        desk, listing = _look(workspace, operator, view)
        markdown = Report(listing, desk.drift(listing), since, masked=not arguments.unmasked).markdown()
    with destination(arguments.output) as out:
        out.write(markdown)


def backup(arguments: Namespace) -> None:
    if arguments.target.resolve().is_relative_to(arguments.drop.resolve()):
        raise WatchfloorError("The backup would be inside the drop folder. Name a folder outside it.")
    with _open(arguments) as workspace:
        workspace.back_up(arguments.target)
    messages.say(f"Copied to {arguments.target}. To use the copy, name it with --workspace.")


def purge(arguments: Namespace) -> None:
    from engine.service import purge

    before = parse_moment(arguments.older_than, time.time()) if arguments.older_than else None
    with _open(arguments) as workspace:
        count = purge.purge(workspace, before, arguments.author, messages.progress)
    messages.say(f"Purged {count:,} posts. Dropped files, reports and backups are not touched.")
