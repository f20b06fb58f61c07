#!/usr/bin/env python3
"""A consumer that ships each order once, however often its message arrives.

Usage: PAYDESK_SECRET=whsec_... consumer.py PORT DATABASE
"""
import base64
import hmac
import json
import os
import sqlite3
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

KEY = base64.b64decode(os.environ["PAYDESK_SECRET"].removeprefix("whsec_"))
database = sqlite3.connect(sys.argv[2])
database.executescript("""
    CREATE TABLE IF NOT EXISTS handled (message TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS shipments (payment TEXT, amount INTEGER);
""")


def is_authentic(headers, body):
    sent_at = headers.get("webhook-timestamp", "")
    if not sent_at.isdecimal() or abs(time.time() - int(sent_at)) > 300:
        return False
    signed = f"{headers.get('webhook-id')}.{sent_at}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(KEY, signed, "sha256"))
    return any(hmac.compare_digest(expected, given) for given in headers.get("webhook-signature", "").encode().split())


def handle(message):
    # One transaction: either the id and the shipment are both stored, or neither is.
    with database:
        is_new = database.execute("INSERT OR IGNORE INTO handled VALUES (?)", [message["id"]]).rowcount == 1
        if is_new and message["type"] == "payment.captured":
            database.execute("INSERT INTO shipments VALUES (?, ?)", [message["subject"], message["data"]["amount"]])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        authentic = is_authentic(self.headers, body)
        if authentic:
            handle(json.loads(body))
        self.send_response(204 if authentic else 401)
        self.end_headers()


HTTPServer.request_queue_size = 64
HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
