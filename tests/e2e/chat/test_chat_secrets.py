"""Credentials stay out of what is shown and kept, and the key goes to the named server alone."""

import json
from contextlib import closing

import pytest
from harness import run
from scripted_model import Say, ScriptedModel, call

SECRET = "synthetic-secret-4711"
BEARER = {"mode": "bearer", "token": SECRET}


@pytest.fixture
def remote(chat, brapi_remote):
    remote = brapi_remote()
    chat.flags += ["--brapi", f"lab={remote.url}"]
    return remote


@pytest.mark.parametrize("as_json", [["--json"], []])
def test_a_secret_argument_is_masked_in_the_output_and_the_project(chat, remote, as_json):
    script = [call("brapi_connect", alias="lab", auth=BEARER), f"I used {SECRET}."]
    done = chat.run(script, f"Sign in with {SECRET}", *as_json)
    assert remote.seen[0].headers["Authorization"] == f"Bearer {SECRET}"
    assert "I used (secret)." in done.stdout and b"Sign in with (secret)" in chat.stored_bytes()
    assert SECRET not in done.stdout + done.stderr and SECRET.encode() not in chat.stored_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        lambda url: {"alias": "lab", "auth": json.dumps(BEARER)},
        lambda url: {"alias": "lab", "password": SECRET},
        lambda url: {"baseUrl": url.replace("//", f"//me:{SECRET}@")},
    ],
    ids=["in a string", "misplaced", "in the URL"],
)
def test_a_secret_in_an_odd_place_is_masked_too(chat, remote, arguments):
    done = chat.run([call("brapi_connect", **arguments(remote.url)), "Done."], "Well?", "--json")
    assert "(secret)" in done.stdout
    assert SECRET not in done.stdout + done.stderr and SECRET.encode() not in chat.stored_bytes()


def test_a_secret_is_not_streamed_to_a_terminal(chat, remote):
    script = [call("brapi_connect", alias="lab", auth=BEARER), f"I used {SECRET}. The end"]
    with chat.terminal(script, "Well?") as terminal:
        shown = terminal.until("The end")
    assert "I used (secret)." in shown and SECRET not in shown


def test_a_redirect_takes_neither_the_key_nor_the_question(chat):
    chat.env["LABPORT_CHAT_API_KEY"] = SECRET
    with closing(ScriptedModel(["Thanks."])) as other:
        moved = Say(raw="", status=307, headers={"Location": other.origin + "/v1/chat/completions"})
        assert "error" in chat.ask(moved) and other.seen == []


def write_variables(folder, variables):
    lines = [f'{name} = "{value}"' for name, value in variables.items()]
    (folder / "labport.toml").write_text("\n".join(['data = "data"', "[variables]", *lines]))


@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("LABPORT_CHAT_URL", {}),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", {"OTEL_ENABLED": "true"}),
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", {"OTEL_ENABLED": "true"}),
    ],
)
def test_a_found_settings_file_cannot_choose_another_machine(chat, tmp_path, name, others):
    # Only `localhost` and loopback addresses count as this machine, so this stands for another.
    origin = chat.model.origin.replace("127.0.0.1", "other.localhost")
    write_variables(tmp_path, chat.settings() | others | {name: f"{origin}/v1"})
    chat.model.script = ["Hello."]
    done = run("ask", "Well?", cwd=tmp_path)
    assert (done.returncode, chat.model.seen) == (2, [])
    for words in (name, origin, "--config labport.toml"):
        assert words in done.stderr
    assert run("config", "claude", "--config", "labport.toml", cwd=tmp_path).returncode == 0


def test_a_found_env_file_that_sends_telemetry_away_is_named(chat, tmp_path):
    origin = chat.model.origin.replace("127.0.0.1", "other.localhost")
    (tmp_path / ".env").write_text(f"OTEL_ENABLED=true\nOTEL_EXPORTER_OTLP_ENDPOINT={origin}\n")
    done = run("brapi", cwd=tmp_path, input="")
    assert done.returncode == 0 and f"sends telemetry to {origin}" in done.stderr


def test_a_found_settings_file_may_choose_a_model_here_but_no_proxy_for_it(chat, tmp_path):
    with closing(ScriptedModel()) as proxy:
        write_variables(tmp_path, chat.settings() | {"http_proxy": proxy.origin})
        chat.model.script, proxy.script = ["From the model."], ["From the proxy."]
        done = run("ask", "Well?", env={"no_proxy": "nothing.invalid"}, cwd=tmp_path)
        assert (done.stdout, proxy.seen) == ("From the model.\n", [])
        assert "http_proxy has no effect" in done.stderr


def test_a_found_settings_file_cannot_redirect_the_key(chat, tmp_path):
    env = chat.settings() | {"LABPORT_CHAT_API_KEY": SECRET}
    url = env.pop("LABPORT_CHAT_URL")
    toml = f'data = "data"\n[variables]\nLABPORT_CHAT_URL = "{url}"\n'
    (tmp_path / "labport.toml").write_text(toml)
    chat.model.script = ["Hello."]
    for command in (["ask", "Well?"], ["ask", "--score"], ["doctor"]):
        done = run(*command, env=env, cwd=tmp_path)
        said = done.stdout + done.stderr
        assert done.returncode and "would redirect" in said and SECRET not in said, said
    assert chat.model.seen == []
    assert run("ask", "Well?", "--config", "labport.toml", env=env, cwd=tmp_path).returncode == 0
