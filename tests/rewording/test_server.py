"""The server writer, against a mock on loopback."""

import http.server
import json
import math
import threading
import time

import pytest

from murmur_jax import ConfigError, ModelError
from murmur_jax.rewording.prompts import Prompts, read_demonstrations
from murmur_jax.rewording.requests import Write
from murmur_jax.rewording.server import ServerWriter

PROMPTS = Prompts(read_demonstrations(), shots=2)
ASK = Write("triple", ("Inn | owner | Ann",))
KEY = "sk-0123456789"


def said(text, **extra):
    return 200, {"choices": [{"message": {"content": text}, "text": text, **extra}]}


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("MURMUR_API_KEY", KEY)
    servers = []

    def serve(answer, path="/v1", **options):
        seen = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                seen.append({"path": self.path, "key": self.headers["Authorization"], **body})
                status, reply = answer(seen)
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *_):
                pass

        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{servers[-1].server_port}{path}"
        return ServerWriter(url, "tiny", PROMPTS, backoff=0, **options), seen

    yield serve
    for server in servers:
        server.shutdown()


def test_a_chat_holds_the_demonstrations_and_the_key(serve):
    writer, seen = serve(lambda _: said(" Ann owns Inn.\nFact: more", logprobs={"content": [{"logprob": -1.0}]}))
    assert writer.submit([ASK])() == [("Ann owns Inn.", math.exp(-1))]
    assert (seen[0]["path"], seen[0]["key"], seen[0]["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "tiny")
    assert [turn["role"] for turn in seen[0]["messages"]] == ["system", *["user", "assistant"] * 2, "user"]


def test_a_base_model_gets_one_prompt(serve):
    writer, seen = serve(lambda _: said("Ann owns Inn."), "/v1/completions")
    assert writer.submit([ASK])() == [("Ann owns Inn.", None)]
    assert seen[0]["prompt"].endswith("\n\nFact: Inn | owner | Ann\nSentence:")


def test_requests_run_at_once(serve):
    everyone = threading.Barrier(4, timeout=20)

    def echo(seen):
        everyone.wait()
        return said("Done.")

    writer, _ = serve(echo, concurrency=4, retries=0)
    assert [each.text for each in writer.submit([ASK] * 4)()] == ["Done."] * 4


def test_passing_failures_are_retried_and_likelihoods_are_optional(serve):
    writer, seen = serve(
        lambda seen: (503, {}) if len(seen) < 3 else (422, {}) if "logprobs" in seen[-1] else said("Yes.")
    )
    assert writer.submit([ASK])() == writer.submit([ASK])() == [("Yes.", None)]
    assert len(seen) == 5


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda _: (401, {"error": f"bad key {KEY[:8]}"}), "401: check MURMUR_API_KEY"),
        (lambda _: (404, {"error": f"no model for {KEY}"}), "404.*no model"),
        (lambda _: (500, {}), "500"),
        (lambda _: (307, {}), "307"),
        (lambda _: (200, {"choices": []}), "as OpenAI's API does"),
        (lambda _: time.sleep(1) or said("Late."), "timed out"),
    ],
)
def test_failures_name_the_cause_but_never_the_key(serve, answer, cause):
    writer, seen = serve(answer, timeout=0.5, retries=1, concurrency=1)
    with pytest.raises(ModelError, match=cause) as error:
        writer.submit([ASK] * 20)()
    assert KEY[:8] not in str(error.value)
    assert len(seen) <= 2 and {each["path"] for each in seen} == {"/v1/chat/completions"}


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://localhost", "http://me:secret@localhost/v1", "http://[x"])
def test_bad_addresses(url):
    with pytest.raises(ConfigError, match="http or https") as error:
        ServerWriter(url, None, PROMPTS)
    assert "secret" not in str(error.value)


def test_own_demonstrations_replace_those_of_their_task(write):
    mine = read_demonstrations(
        write(json.dumps({"task": "triple", "inputs": ["a | b | c"], "text": "Mine."}), "d.jsonl")
    )
    assert [each.text for each in Prompts(mine).shown("triple")] == ["Mine."]
    assert len(Prompts(mine).shown("fusion")) == 4
    with pytest.raises(ConfigError, match="line 1"):
        read_demonstrations(write('{"task": "fusion", "inputs": ["one"], "text": "x"}', "d.jsonl"))
