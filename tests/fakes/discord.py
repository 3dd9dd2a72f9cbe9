"""A fake of Discord's webhook API, served on loopback.

Written from `resources/webhook`, `resources/message`, `topics/rate-limits`, `topics/threads`,
`topics/opcodes-and-status-codes` and `reference` in discord/discord-api-docs at c98d64b.
It has never been compared with Discord itself.
"""

import math
import re
from collections import deque
from contextlib import asynccontextmanager
from itertools import count
from time import monotonic

from aiohttp import web

TOKEN = "made-up_SECRET-token"
MENTION_PATTERNS = {"users": r"<@!?\d+>", "roles": r"<@&\d+>", "everyone": r"@everyone|@here"}


def build_error_fault(status, code=0):
    """Build a fault that replies with `status`. A fault is a coroutine function of `(request, handler)`."""

    async def fault(request, _):
        return _build_error_response(status, code, f"Request failed: {request.url}")

    return fault


def build_rate_limit_fault(seconds, *, is_global=False, html=False):
    async def fault(*_):
        if html:
            return web.Response(status=429, text="<html>", headers={"Retry-After": str(seconds)})
        return _build_rate_limit_response(seconds, is_global)

    return fault


async def abort_connection(request, _):
    request.transport.abort()
    return web.Response()


async def drop_response(request, handler):
    """Handle `request`, then abort the connection before the response is sent."""
    await handler(request)
    return await abort_connection(request, handler)


def _build_error_response(status, code, message):
    return web.json_response({"message": message, "code": code}, status=status)


def _build_rate_limit_response(seconds, is_global):
    headers = {
        "Retry-After": str(math.ceil(seconds)),
        "X-RateLimit-Scope": "global" if is_global else "user",
    }
    headers |= {"X-RateLimit-Global": "true"} if is_global else {}
    body = {"message": "You are being rate limited.", "retry_after": seconds, "global": is_global}
    return web.json_response(body, status=429, headers=headers)


class FakeDiscord:
    def __init__(self):
        self.origin = ""
        self.webhook_ids = {"1001", "1002"}
        self.messages = {}
        self.requests = []
        """The `(monotonic time, method, path)` of each request received."""
        self.faults = deque()
        """A queue of faults, each of which handles one request."""
        self.outage = None
        """A fault that handles every request while `faults` is empty."""
        self.rate_limit, self.rate_window_seconds = 1000, 1.0
        self.rate_limited_count = 0
        self.banned_word = None
        self.is_forum = False
        self.archived_thread_ids = set()
        """An edit in one of these fails, and a post unarchives it."""
        self.locked_thread_ids = set()
        """A post to one of these fails."""
        self._buckets = {}
        self._ids = count(5000)

    def get_webhook_url(self, webhook_id="1001"):
        return f"{self.origin}/api/webhooks/{webhook_id}/{TOKEN}"

    def get_lines(self, webhook_id="1001"):
        """Return the current lines of the messages of `webhook_id`, in posting order."""
        messages = [message for message in self.messages.values() if message["webhook_id"] == webhook_id]
        return [line for message in messages for line in message["content"].split("\n")]

    @asynccontextmanager
    async def serve(self, ssl_context=None):
        app = web.Application(middlewares=[self._apply_faults_and_rate_limit])
        app.router.add_post("/api/v10/webhooks/{webhook}/{token}", self._save_message)
        app.router.add_patch("/api/v10/webhooks/{webhook}/{token}/messages/{message}", self._save_message)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=ssl_context).start()
        self.origin = f"{'https' if ssl_context else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield self
        finally:
            await runner.cleanup()

    @web.middleware
    async def _apply_faults_and_rate_limit(self, request, handler):
        self.requests.append((monotonic(), request.method, request.path))
        if fault := self.faults.popleft() if self.faults else self.outage:
            return await fault(request, handler)
        if not re.match(r"DiscordBot \(.+, .+\)", request.headers["User-Agent"]):
            return _build_error_response(403, 40333, "Cloudflare is blocking your request")
        now, webhook_id = monotonic(), request.match_info["webhook"]
        reset_time, remaining = self._buckets.get(webhook_id, (0, 0))
        if now >= reset_time:
            reset_time, remaining = now + self.rate_window_seconds, self.rate_limit
        self._buckets[webhook_id] = reset_time, max(0, remaining - 1)
        self.rate_limited_count += not remaining
        response = (
            await handler(request)
            if remaining
            else _build_rate_limit_response(reset_time - now, is_global=False)
        )
        response.headers["X-RateLimit-Limit"] = str(self.rate_limit)
        response.headers["X-RateLimit-Remaining"] = str(max(0, remaining - 1))
        response.headers["X-RateLimit-Reset-After"] = f"{math.ceil((reset_time - now) * 1000) / 1000}"
        response.headers["X-RateLimit-Bucket"] = "abcd1234"
        return response

    async def _save_message(self, request):
        body = await request.json()
        if error := self._validate_request(request, body.get("content", "")):
            return error
        self.archived_thread_ids.discard(request.query.get("thread_id"))
        allowed = body.get("allowed_mentions", {"parse": MENTION_PATTERNS})["parse"]
        message = {
            "id": request.match_info.get("message") or str(next(self._ids)),
            "webhook_id": request.match_info["webhook"],
            "channel_id": request.query.get("thread_id", "1"),
            "content": body["content"],
            "flags": body.get("flags", 0),
            "mentions": [
                mention for kind in allowed for mention in re.findall(MENTION_PATTERNS[kind], body["content"])
            ],
        }
        self.messages[message["id"]] = message
        if request.method == "POST" and request.query.get("wait") != "true":
            return web.Response(status=204)
        return web.json_response(message)

    def _validate_request(self, request, content):
        """Return the error response for an invalid request, or None."""
        webhook_id, thread_id = request.match_info["webhook"], request.query.get("thread_id")
        existing = self.messages.get(request.match_info.get("message"), {})
        is_editable = (existing.get("webhook_id"), existing.get("channel_id")) == (
            webhook_id,
            thread_id or "1",
        )
        for is_invalid, *error in [
            (webhook_id not in self.webhook_ids, 404, 10015, "Unknown Webhook"),
            (request.match_info["token"] != TOKEN, 401, 50027, "Invalid Webhook Token"),
            (request.method == "PATCH" and not is_editable, 404, 10008, "Unknown Message"),
            (
                request.method == "PATCH" and thread_id in self.archived_thread_ids,
                400,
                50083,
                "Thread is archived",
            ),
            (thread_id in self.locked_thread_ids, 403, 160005, "Thread is locked"),
            (self.is_forum and not thread_id, 400, 220001, "Forum channels need a thread"),
            (not content.strip(), 400, 50006, "Cannot send an empty message"),
            (len(content.encode("utf-16-le")) > 2 * 2000, 400, 50035, "Invalid Form Body"),
            (self.banned_word and self.banned_word in content, 400, 200000, "Blocked by AutoMod"),
        ]:
            if is_invalid:
                return _build_error_response(*error)
        return None
