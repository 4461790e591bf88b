"""Notification, against servers on loopback."""

import json
import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message

from tests.support.logs import Site, rows

SECRET = "s3cr3t-token"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.messages.append(message)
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
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.messages, server.status = [], 200
        server.address = f"json://127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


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
    assert (began["title"], began["type"]) == ("Triage: alert", "failure")
    assert "found 10 of 50 positive cases" in began["message"]
    assert (ended["title"], ended["type"]) == ("Triage: the alert has ended", "success")
    assert "there are no rows" in stopped["message"]


def test_an_alert_that_a_new_baseline_removes_is_not_called_ended(site, hook, monkeypatch):
    monkeypatch.setenv("ADDRESSES", hook.address)
    site.run(5)
    site.configure(nightly=site.settings["nightly"] | {"baseline_from": "2026-01-06"})
    site.run(6)
    assert hook.messages[-1]["title"] == "Triage: the alert is withdrawn, not resolved"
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
    assert [message["Subject"] for message in inbox.messages] == ["Triage: alert"]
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
