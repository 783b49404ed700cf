"""Surface Realization and Text Fusion through an OpenAI-compatible server that the user names."""

import concurrent.futures
import contextlib
import math
import os
import statistics
import threading
from collections.abc import Callable, Sequence
from typing import Any

import urllib3

from murmur_jax.errors import ConfigError, ModelError
from murmur_jax.rewording.prompts import Prompts
from murmur_jax.rewording.requests import Proposal, Write

# A variable of our own, so that a key meant for one provider never goes to another.
KEY_VARIABLE = "MURMUR_API_KEY"
_PASSING_FAILURES = (408, 409, 429, 500, 502, 503, 504)


class ServerWriter:
    def __init__(
        self,
        url: str,
        model: str | None,
        prompts: Prompts,
        *,
        timeout: float = 120,
        concurrency: int = 8,
        max_tokens: int = 256,
        retries: int = 4,
        backoff: float = 0.5,
    ) -> None:
        """`url` is the API's base, such as `http://localhost:8000/v1`; end it in `/completions` for a base model."""
        try:
            parts = urllib3.util.parse_url(url)
        except urllib3.exceptions.LocationParseError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host or parts.auth:
            raise ConfigError(f"the server must be an http or https address; a key belongs in {KEY_VARIABLE}")
        path = (parts.path or "").rstrip("/") or "/v1"
        path += "" if path.endswith("/completions") else "/chat/completions"
        self._url, self._name = parts._replace(path=path).url, f"the server at {parts.netloc}"
        self._is_chat, self._model, self._prompts = path.endswith("/chat/completions"), model, prompts
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ConfigError(f"{KEY_VARIABLE} holds characters that no key has")
        retry = urllib3.Retry(
            retries,
            backoff_factor=backoff,
            status_forcelist=_PASSING_FAILURES,
            allowed_methods=None,
            raise_on_status=False,
            retry_after_max=60,
        )
        self._http = urllib3.PoolManager(maxsize=concurrency, timeout=timeout, retries=retry)
        self._threads = concurrent.futures.ThreadPoolExecutor(concurrency)
        self._asks_for_likelihood, self._max_tokens = True, max_tokens

    def submit(self, requests: Sequence[Write]) -> Callable[[], list[Proposal]]:
        has_failed = threading.Event()

        def write(request: Write) -> Proposal:
            if has_failed.is_set():  # The run is lost, so the rest of the queue need not be paid for.
                return Proposal("", None)
            try:
                return self._write(request)
            except ModelError:
                has_failed.set()
                raise

        proposals = self._threads.map(write, requests)
        return lambda: list(proposals)

    def _write(self, request: Write) -> Proposal:
        body = {"temperature": 0, "max_tokens": self._max_tokens, **({"model": self._model} if self._model else {})}
        if self._is_chat:
            body["messages"] = self._messages(request)
        else:
            body |= {"prompt": self._prompts.whole(request), "stop": ["\n"]}
        asks = self._asks_for_likelihood
        response = self._post(body | ({"logprobs": self._is_chat or 1} if asks else {}))
        if asks and response.status in (400, 422):  # Not every server gives likelihoods.
            self._asks_for_likelihood = False
            response = self._post(body)
        if response.status != 200:
            said = response.data.decode(errors="replace")
            said = "check " + KEY_VARIABLE if response.status in (401, 403) else self._scrubbed(said)[:200]
            raise ModelError(f"{self._name} answered {response.status}: {said}")
        try:
            choice = response.json()["choices"][0]
            text = (choice["message"]["content"] if self._is_chat else choice["text"]) or ""
            text = self._scrubbed(text).strip().partition("\n")[0].strip()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(f"{self._name} did not answer as OpenAI's API does") from None
        return Proposal(text, _fluency(choice.get("logprobs")))

    def _messages(self, request: Write) -> list[dict[str, str]]:
        turns = [("system", self._prompts.instruction(request.task))]
        for shown in self._prompts.shown(request.task):
            turns += [("user", self._prompts.question(shown.request)), ("assistant", shown.text)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", self._prompts.question(request))]]

    def _post(self, body: dict[str, Any]) -> urllib3.BaseHTTPResponse:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:  # A redirect would take the data to a server that nobody named.
            return self._http.request("POST", self._url, json=body, headers=headers, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = self._scrubbed(str(getattr(error, "reason", error))).rpartition("): ")[2]
            raise ModelError(f"{self._name} did not answer: {cause}") from None

    def _scrubbed(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _fluency(logprobs: Any) -> float | None:
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        return math.exp(statistics.fmean(logprobs.get("token_logprobs") or [t["logprob"] for t in logprobs["content"]]))
    return None
