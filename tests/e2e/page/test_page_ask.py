"""The routes of the Ask view, without a browser: whose a conversation is, and what ends one."""

import json

import pytest
from harness import LABPORT, MODERN, PATIENCE
from http_harness import JWT_MODE, MEDIA, eventually, token_of
from scripted_model import Say, ScriptedModel, call, refuse

KEY = "sk-the-key-of-the-model"
ENDLESS = "SELECT sum(hash(a.range + b.range)) FROM range(100000000) a, range(100000000) b"
COUNTED = "SELECT count(*)::INTEGER AS n FROM range(6) a, range(7) b"
SCRIPT = {
    "Hello": ["Good day."],
    "Make": [call("dataframe_query", sql=COUNTED, registerAs="made"), "It is 42, or 57."],
    "Delete": [call("dataframe_drop", dataframe="kept", saved=True), "Deleted."],
    "Compute": [call("dataframe_query", sql=ENDLESS), "Done."],
    "Stall": [Say("The first words come, and the rest wait.", stall=2)],
    "Key": [refuse(401, f"Incorrect API key provided: {KEY}")],
}


@pytest.fixture
def model():
    scripted = ScriptedModel(SCRIPT)
    yield scripted
    scripted.close()
    assert scripted.refused == []


@pytest.fixture
def server_with(listen, model, tmp_path):
    def start_server(**env):
        (tmp_path / "data").mkdir(exist_ok=True)
        command = (LABPORT, "serve", "--data", tmp_path / "data", "--http", "127.0.0.1:0")
        return listen(*command, **model.settings() | {"LABPORT_CHAT_API_KEY": KEY} | env)

    return start_server


class Person:
    """Asks what the view asks."""

    def __init__(self, server, name=None):
        self.server = server
        token = name and token_of(sub=name)
        self.headers = MEDIA | {"Authorization": token and f"Bearer {token}"}
        self.tools = server.client(MODERN, token=token)

    def fetch(self, method, path, body=None):
        return self.server.fetch(method, f"/page/{path}", self.headers, body)

    def post(self, path, **body):
        return self.fetch("POST", path, json.dumps(body))

    def begin(self, question, **more):
        """The stream, and the id of its conversation."""
        stream = self.post("ask", question=question, **more)
        return stream, stream.event()["begun"]["conversation"]

    def ask(self, question, **more):
        return self.post("ask", question=question, **more).json()["ended"]

    def listed(self):
        return [one["title"] for one in self.fetch("GET", "conversations").json()["conversations"]]

    def open(self, conversation, method="GET"):
        return self.fetch(method, f"conversation?id={conversation}")

    def assert_cannot_reach(self, conversation):
        missing = (404, "conversation_not_found")
        assert self.open(conversation).refusal == missing
        assert self.open(conversation, "DELETE").refusal == missing
        assert self.post("ask", question="Hello", conversation=conversation).refusal == missing


def next_of(kind, stream):
    return next(event[kind] for event in iter(stream.event, None) if kind in event)


def test_every_route_is_behind_the_sign_in_and_the_origin_check(server_with, model):
    server = server_with(**JWT_MODE)
    ann = Person(server, "ann")
    routes = ["GET model", "GET conversations", "GET conversation", "DELETE conversation"]
    for method, path in map(str.split, routes + ["POST ask", "POST stop", "POST consent"]):
        body = json.dumps({"question": "Hello"}) if method == "POST" else None
        assert Person(server).fetch(method, path, body).refusal == (401, "sign_in_required")
        for header, reason in (("Origin", "foreign_origin"), ("Host", "foreign_host")):
            other = {header: "http://other.test" if header == "Origin" else "other.test"}
            answer = server.fetch(method, f"/page/{path}", ann.headers | other, body)
            assert answer.refusal == (403, reason)
    assert model.seen == []


def test_it_says_where_questions_go_and_never_gives_the_key(server_with, model):
    anyone = Person(server_with())
    described = anyone.fetch("GET", "model").json()
    assert described["destination"]["origin"] == model.origin
    turn = anyone.ask("Key")["turn"]
    assert turn["error"]["reason"] == "model_key_refused"
    assert model.seen[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in json.dumps([described, turn, anyone.server.lines])


def test_without_a_provider_it_says_how_to_set_one(listen, tmp_path):
    anyone = Person(listen(LABPORT, "serve", "--data", tmp_path, "--http", "127.0.0.1:0"))
    assert "LABPORT_CHAT_PROVIDER" in anyone.fetch("GET", "model").json()["error"]["hint"]
    assert anyone.post("ask", question="Hello").refusal == (400, "chat_unset")


def test_bad_requests_are_refused(server_with, model):
    anyone = Person(server_with())
    for body in ({}, {"question": " "}, {"question": 3}, {"question": "x" * 70_000}):
        assert anyone.post("ask", **body).refusal == (400, "bad_question")
    assert anyone.fetch("POST", "ask", "[]").refusal == (400, "bad_question")
    assert anyone.fetch("POST", "ask", "{").refusal == (400, "invalid_json")
    assert anyone.post("consent", id="x", agrees="yes").refusal == (400, "bad_question")
    assert model.seen == []


def test_conversations_and_their_tables_are_their_user_s_alone(server_with, model):
    server = server_with(**JWT_MODE)
    ann, bob = Person(server, "ann"), Person(server, "bob")
    ended = ann.ask("Make")
    assert ended["turn"]["unverified_numbers"] == ["57"]
    assert ann.tools.call("dataframe_query", sql="FROM made")["rows"] == [{"n": 42}]
    bob.tools.fails("missing_table", "dataframe_query", sql="FROM made")

    conversation = ended["conversation"]
    assert (ann.listed(), bob.listed()) == (["Make"], [])
    bob.assert_cannot_reach(conversation)
    ann.ask("Hello", conversation=conversation)
    assert model.seen[-1].questions == ["Make", "Hello"]
    assert [turn["question"] for turn in ann.open(conversation).json()["turns"]] == [
        "Make",
        "Hello",
    ]
    assert ann.open(conversation, "DELETE").status == 200
    assert ann.listed() == []
    ann.assert_cannot_reach(conversation)


def test_a_stranger_s_conversation_is_neither_stored_nor_listed(server_with, model, tmp_path):
    project = tmp_path / "home"
    anyone = Person(server_with(XDG_DATA_HOME=str(project)))
    conversation = anyone.ask("Hello")["conversation"]
    assert len(conversation.removeprefix("chat_")) == 32
    assert anyone.listed() == []
    anyone.assert_cannot_reach(conversation[:-1])
    anyone.ask("Hello", conversation=conversation)
    assert model.seen[-1].questions == ["Hello", "Hello"]
    assert not [path for path in project.rglob("*") if path.is_file()]
    assert anyone.open(conversation, "DELETE").status == 200
    anyone.assert_cannot_reach(conversation)


def test_consent_is_the_asker_s_for_that_question_and_once(server_with):
    server = server_with(**JWT_MODE)
    ann, bob = Person(server, "ann"), Person(server, "bob")
    ann.tools.call("dataframe_query", sql="SELECT 1 AS n", registerAs="draft")
    ann.tools.call("dataframe_save", dataframe="draft", name="kept")
    not_waiting = (404, "question_not_waiting")

    stream, conversation = ann.begin("Delete")
    first = next_of("consent", stream)
    assert "kept" in first["question"]
    assert bob.post("consent", id=first["id"], agrees=True).refusal == not_waiting
    assert bob.post("stop", conversation=conversation).refusal == not_waiting
    assert ann.post("consent", id=conversation, agrees=True).refusal == not_waiting
    assert ann.post("consent", id=first["id"], agrees=False).status == 200
    assert ann.post("consent", id=first["id"], agrees=True).refusal == not_waiting
    assert "needs your consent" in next_of("ended", stream)["turn"]["warnings"][0]

    stream, _ = ann.begin("Delete", conversation=conversation)
    second = next_of("consent", stream)
    assert ann.post("consent", id=first["id"], agrees=True).refusal == not_waiting
    assert ann.tools.call("dataframe_query", sql="FROM kept")["rows"] == [{"n": 1}]
    assert ann.post("consent", id=second["id"], agrees=True).status == 200
    assert next_of("call_ended", stream)["ok"]
    ann.tools.fails("missing_table", "dataframe_query", sql="FROM kept")


@pytest.mark.parametrize("by", ["stop", "hanging up"])
@pytest.mark.parametrize(
    ("question", "event"), [("Stall", "text"), ("Compute", "call_begun"), ("Delete", "consent")]
)
def test_a_question_can_be_ended_at_any_point(server_with, by, question, event):
    ann = Person(server_with(**JWT_MODE, LABPORT_SQL_TIMEOUT_MS="600000"), "ann")
    stream, conversation = ann.begin(question)
    next_of(event, stream)
    busy = (409, "conversation_busy")
    assert ann.post("ask", question="Hello", conversation=conversation.upper()).refusal == busy
    assert ann.open(conversation, "DELETE").refusal == busy
    if by == "stop":
        assert ann.post("stop", conversation=conversation).status == 200
        assert next_of("ended", stream)["turn"]["error"]["reason"] == "cancelled"
    else:
        stream.hang_up()
        eventually(ann.listed)
    assert ann.open(conversation).json()["turns"][0]["error"]["reason"] == "cancelled"
    assert ann.ask("Hello", conversation=conversation)["turn"]["answer"] == "Good day."


def test_a_server_that_is_stopping_does_not_wait_for_a_person(server_with):
    server = server_with(**JWT_MODE)
    stream, _ = Person(server, "ann").begin("Delete")
    next_of("consent", stream)
    server.terminate()
    assert next_of("ended", stream)["turn"]["error"]["reason"] == "cancelled"
    assert server.process.wait(PATIENCE) == 0


def test_questions_are_bounded_and_hold_up_no_call(server_with, model):
    server = server_with(**JWT_MODE)
    ann, bob, eve = (Person(server, name) for name in ("ann", "bob", "eve"))
    streams = [ann.begin("Stall")[0] for _ in range(128)]
    assert ann.post("ask", question="Hello").refusal == (429, "too_many_questions")
    assert bob.ask("Hello")["turn"]["answer"] == "Good day."
    streams += [bob.begin("Stall")[0] for _ in range(128)]
    assert eve.post("ask", question="Hello").refusal == (503, "server_busy")
    assert all(next_of("text", stream) for stream in streams)
    assert eve.tools.call("dataframe_query", sql="SELECT 1 AS n")["rows"] == [{"n": 1}]
    model.release.set()
    ended = [next_of("ended", stream) for stream in streams]
    assert {one["turn"]["answer"] for one in ended} == {SCRIPT["Stall"][0].text}
    assert [one["not_kept"] for one in ended if "not_kept" in one] == []
    assert len(ann.listed()) == 128
