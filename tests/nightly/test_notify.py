"""Notification, against servers on loopback."""

import json
import logging
import socket
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message
from apprise import NotifyBase
from apprise.plugins import pagerduty

from reportgen.nightly.history import read_history
from tests.support.logs import HEADER, Site, rows

SECRET = "s3cr3t-token"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.messages.append(message | {"path": self.path})
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


class Inbox(Message):
    def handle_message(self, message):
        self.messages.append(message)


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(NotifyBase, "request_rate_per_sec", 0)
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.messages, server.status = [], 200
        server.address = f"json://127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pager(hook, monkeypatch):
    """The hook, in place of PagerDuty's endpoint."""
    endpoint = f"http://127.0.0.1:{hook.server_port}/"
    monkeypatch.setattr(pagerduty, "PAGERDUTY_API_LOOKUP", {"us": endpoint})
    monkeypatch.setenv("ADDRESSES", f"pagerduty://routing@{SECRET}")
    return hook


def events(pager):
    """Each event's action, and its incident as a number in the order of opening."""
    keys = list(dict.fromkeys(message["dedup_key"] for message in pager.messages))
    return [(message["event_action"], keys.index(message["dedup_key"])) for message in pager.messages]


@pytest.fixture
def inbox():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    handler = Inbox()
    handler.messages = []
    handler.address = f"mailto://127.0.0.1:{port}?from=reports@example.com&to={SECRET}@example.com"
    controller = Controller(handler, hostname="127.0.0.1", port=port, ready_timeout=30)
    controller.start()
    yield handler
    controller.stop()


@pytest.fixture
def site(tmp_path):
    """An alert from night 5 to night 11."""
    site = Site(tmp_path, title="Triage", nightly={"notify_env": "ADDRESSES"})
    site.write("log", *(rows(night, 10, 40) if night == 5 else rows(night) for night in range(14)))
    return site


def test_a_message_goes_when_an_alert_begins_and_when_it_ends(site, hook, monkeypatch):
    monkeypatch.setenv("ADDRESSES", hook.address)
    counts = []
    for night in (4, 5, 5, 6, 12, 6, 13, 14):
        site.run(night)
        counts.append(len(hook.messages))
    assert counts == [0, 1, 1, 1, 2, 2, 2, 3]
    began, ended, stopped = hook.messages
    assert (began["title"], began["type"]) == ("Alert on recall - Triage", "failure")
    assert "found 10 of 50 positive cases" in began["message"]
    assert (ended["title"], ended["type"]) == ("Ended: the alert on recall - Triage", "success")
    assert "there are no rows" in stopped["message"]


@pytest.mark.parametrize(
    ("last", "title"),
    [(6, "Ended: the alert on recall"), (4, "Began and ended between reports: an alert on recall")],
)
def test_an_end_on_a_skipped_night_is_sent_once(site, hook, monkeypatch, last, title):
    monkeypatch.setenv("ADDRESSES", hook.address)
    site.run(last)
    hook.messages.clear()
    for night in (12, 12, 13):
        site.run(night)
    (message,) = hook.messages
    assert message["title"] == f"{title} - Triage"
    assert message["message"].count("ended on 2026-01-") == 1


def test_an_alert_between_two_runs_leaves_no_incident_open(site, pager):
    site.run(4)
    site.run(12)
    assert events(pager) == [("trigger", 0), ("resolve", 0)]


def test_an_alert_that_a_new_baseline_removes_is_not_called_ended(site, hook, monkeypatch):
    monkeypatch.setenv("ADDRESSES", hook.address)
    site.run(5)
    site.configure(nightly=site.settings["nightly"] | {"baseline_from": "2026-01-06"})
    site.run(6)
    assert hook.messages[-1]["title"] == "Withdrawn, not resolved: the alert on recall - Triage"
    assert hook.messages[-1]["type"] == "warning"
    assert hook.messages[-1]["message"].count("is withdrawn") == 1


def test_a_failed_send_is_tried_again_and_no_address_leaks(site, hook, inbox, monkeypatch, caplog, capfd):
    monkeypatch.setenv("ADDRESSES", f"{hook.address} {inbox.address}")
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.CRITICAL, "mail.log")  # the test's own server
    hook.status = 500
    site.run(5)
    (warning,) = site.rendered.warnings
    assert "address 1 in ADDRESSES failed" in warning
    assert (site.out / "results.json").is_file()
    assert [own["Subject"] for own in inbox.messages] == ["Alert on recall - Triage"]
    written = b"".join(site.files().values()).decode(errors="replace")

    hook.status = 200
    site.run(6)
    assert (len(hook.messages), len(inbox.messages), site.rendered.warnings) == (1, 1, [])
    assert SECRET not in written + warning + caplog.text + "".join(capfd.readouterr())


@pytest.mark.parametrize("addresses", ["", f"nonsense://{SECRET}"])
def test_a_message_waits_for_an_address(site, hook, monkeypatch, addresses):
    monkeypatch.setenv("ADDRESSES", addresses)
    site.run(5)
    (warning,) = site.rendered.warnings
    assert SECRET not in warning
    monkeypatch.setenv("ADDRESSES", hook.address)
    site.run(6)
    assert len(hook.messages) == 1


@pytest.mark.parametrize("mistyped", ["nonsense://x", "json:/127.0.0.1/x", "json://"])
@pytest.mark.parametrize("between", [" ", ", ", "\n"])
def test_an_invalid_address_is_named_by_its_place_on_every_run(site, hook, monkeypatch, mistyped, between):
    monkeypatch.setenv(
        "ADDRESSES", between.join([hook.address, mistyped, f"{hook.address}2,{hook.address}3"])
    )
    site.run(0)
    assert site.rendered.warnings == ["address 2 in ADDRESSES is not a valid Apprise address"]


def test_editing_the_list_neither_loses_nor_repeats_an_alert(site, hook, monkeypatch):
    for addresses in (["nonsense://x", f"{hook.address}/b"], [f"{hook.address}/a", f"{hook.address}/b"]):
        monkeypatch.setenv("ADDRESSES", " ".join(addresses))
        site.run(5)
    assert [message["path"][-1] for message in hook.messages] == ["b", "a"]
    assert (read_history(site.history).state.outbox, site.rendered.warnings) == ([], [])


def test_an_alert_that_a_first_format_history_holds_by_place_is_sent_and_resolved(tmp_path, pager):
    site = Site(tmp_path, slices=["site"], nightly={"notify_env": "ADDRESSES"})
    stored = Path(__file__).with_name("history-1.sql").read_text()
    assert stored.count('"is_alert":true') == 1
    with closing(sqlite3.connect(site.history)) as history:
        history.executescript(stored.replace('"is_alert":true', '"is_alert":true,"sent_to":[0]'))
    site.run(5)
    assert events(pager) == [("trigger", 0)]
    site.write("mended", *map(rows, range(6, 20)))
    site.run(19)
    assert events(pager) == [("trigger", 0), ("resolve", 0)]


def test_each_alert_opens_one_incident_and_its_end_resolves_it(site, pager):
    for night in (4, 5, 6, 14):  # the last has no rows
        site.run(night)
    site.write("more", rows(15))
    site.run(15)
    assert events(pager) == [("trigger", 0), ("trigger", 1), ("resolve", 0), ("resolve", 1)]


def test_a_message_keeps_to_the_services_length_with_the_decision_first(site, pager):
    site.configure(title="Triage " * 140)
    site.run(5)
    summary = pager.messages[0]["payload"]["summary"]
    assert summary.startswith("Alert on recall")
    assert 1000 < len(summary) <= 1024


def test_each_version_has_its_own_incident_which_outlasts_its_neighbours(tmp_path, pager):
    site = Site(tmp_path, columns={"time": "time", "version": "by"}, nightly={"notify_env": "ADDRESSES"})
    for night in range(12):
        for by in ("stable", "canary") if 5 <= night < 9 else ("stable",):
            counts = {"tp": 10, "fn": 40} if night >= (6 if by == "canary" else 7) else {}
            counts |= {"fp": 45, "tn": 405} if by == "stable" else {}
            text = rows(night, tag=by, **counts).replace("\n", f",{by}\n")
            site.write(f"{by}-{night}", text, header=HEADER.replace("\n", ",by\n"))
    for night in (6, 7, 11):
        site.run(night)
    titles = {
        m["dedup_key"]: m["payload"]["summary"].splitlines()[0] for m in pager.messages if "payload" in m
    }
    told = [(message["event_action"], titles[message["dedup_key"]]) for message in pager.messages]
    assert [(action, title.rpartition(": ")[2]) for action, title in told if "on recall" in title] == [
        ("trigger", "canary"),
        ("trigger", "stable"),
        ("resolve", "canary"),
    ]


def test_a_groups_alert_and_one_that_needs_no_labels_are_told_apart(tmp_path, pager):
    site = Site(tmp_path, slices=["site"], nightly={"notify_env": "ADDRESSES", "alert_on_groups": True})
    for night in range(22):
        small = rows(night, 0, 20, 6, 54, site="B") if night >= 18 else rows(night, 18, 2, 6, 54, site="B")
        site.write(night, rows(night, 900, 100, 300, 2700), small)
    site.write(22, "".join(f"x{case},2026-01-23 12:00,A,,0.1\n" for case in range(4000)))
    for night in (21, 22):
        site.run(night)
    assert events(pager) == [("trigger", number) for number in range(len(pager.messages))]
    titles = [message["payload"]["summary"].splitlines()[0] for message in pager.messages]
    assert len(set(titles)) == len(titles)
    assert "B" in titles[0]
    assert "Alert on the flag rate - Nightly report" in titles[1:]
