"""Signing in, and where secrets and requests may go. Every address is a server of the test's."""

import pytest
from brapi_fixtures import OVER_HTTP, QUICK, error_of, mentions
from brapi_server import CLIENT_ID, CLIENT_SECRET, PASSWORD, USER, reply
from harness import LABPORT, MODERN
from http_harness import JWT_MODE, LEGACY, token_of

HIDDEN = "hidden-value"
BEARER = {"mode": "bearer", "token": HIDDEN}
NEEDS_BEARER = {"secret": ("Authorization", f"Bearer {HIDDEN}")}
PERSON = {"mode": "sgn", "username": USER, "password": PASSWORD}
PROGRAM = {"mode": "oauth2", "clientId": CLIENT_ID, "clientSecret": CLIENT_SECRET}
KEY = {"mode": "api_key", "apiKey": HIDDEN, "headerName": "X-Key"}
MODES = {
    "bearer": (BEARER, NEEDS_BEARER),
    "key": ({"mode": "api_key", "apiKey": HIDDEN}, {"secret": ("Authorization", HIDDEN)}),
    "key in a header": (KEY, {"secret": ("X-Key", HIDDEN)}),
    "sgn": (PERSON, {"sign_in": True}),
    "oauth2": (PROGRAM, {"sign_in": True}),
}
SUFFIXES = {
    "token": "BEARER_TOKEN",
    "apiKey": "API_KEY",
    "headerName": "API_KEY_HEADER",
    "username": "USERNAME",
    "password": "PASSWORD",
    "clientId": "OAUTH_CLIENT_ID",
    "clientSecret": "OAUTH_CLIENT_SECRET",
    "tokenUrl": "OAUTH_TOKEN_URL",
}


def variables(auth, remote=None, alias="LAB"):
    env = {f"BRAPI_{alias}_{SUFFIXES[key]}": one for key, one in auth.items() if key != "mode"}
    return env | ({f"BRAPI_{alias}_BASE_URL": remote.url} if remote else {})


def leaks(value):
    return mentions(value, HIDDEN, "issued-token", "word&1", "word%261", "secret&1", "secret%261")


def got_a_secret(remote):
    return leaks([str(request) for request in remote.seen])


@pytest.mark.parametrize("given_by", ["argument", "variables"])
@pytest.mark.parametrize("mode", MODES)
def test_each_way_of_signing_in(brapi_drop_in, brapi_remote, mode, given_by):
    auth, quirks = MODES[mode]
    remote = brapi_remote(**quirks)
    by_argument = given_by == "argument"
    server = brapi_drop_in(**{} if by_argument else variables(auth, remote))
    arguments = {"baseUrl": remote.url, "auth": auth} if by_argument else {}
    overview = server.call_raw("brapi_connect", alias="lab", **arguments)
    assert overview["structuredContent"]["auth"]["mode"] == auth["mode"]
    found = server.call("brapi_find_studies", alias="lab", loadLimit=1)
    assert found["totalCount"] == 4 and remote.issued == ("sign_in" in quirks)
    assert not leaks([overview, found, server.call("brapi_dataframe_describe"), server.tools])


def test_tokens_may_come_from_another_server(brapi_drop_in, brapi_remote):
    issuer, remote = brapi_remote(), brapi_remote(sign_in=True)
    remote.tokens = issuer.tokens
    auth = PROGRAM | {"tokenUrl": f"{issuer.origin}/oauth/token"}
    assert brapi_drop_in(**variables(auth, remote)).call("brapi_find_studies", alias="lab")[
        "results"
    ]
    assert (issuer.issued, remote.asked("POST", "/token")) == (1, [])


@pytest.mark.parametrize("auth", [PERSON, PROGRAM], ids=["sgn", "oauth2"])
def test_a_token_that_has_lapsed_is_renewed_once(breeder, auth):
    lab = breeder(env=variables(auth), sign_in=True, page_cap=2).connected()
    lab.remote.tokens.clear()
    assert lab.call("find_observations", studies=["s1"])["totalCount"] == 8
    assert lab.remote.issued == 2
    lab.remote.fail("/studies", reply("Not for you", 401))
    lab.fails("upstream_unauthorized", "find_studies")
    assert lab.remote.issued <= 3


def test_a_failed_sign_in_says_how(brapi_drop_in, brapi_remote):
    remote, server = brapi_remote(sign_in=True), brapi_drop_in()

    def fails(reason, **auth):
        assert not leaks(server.fails(reason, "brapi_connect", baseUrl=remote.url, auth=auth))

    fails("upstream_unauthorized", mode="none")
    fails("upstream_unauthorized", **BEARER)
    fails("auth_token_exchange_failed", **PERSON | {"password": HIDDEN})
    remote.fail("/token", reply({"expires_in": 60}), method="POST")
    fails("auth_no_access_token", **PERSON)


@pytest.mark.parametrize("failed_sign_in_is_200", [True, False])
def test_a_failed_sign_in_shows_the_servers_own_words(breedbase, failed_sign_in_is_200):
    lab = breedbase(env={"BRAPI_LAB_PASSWORD": HIDDEN}, failed_sign_in_is_200=failed_sign_in_is_200)
    assert "Incorrect Password" in lab.error("connect")["message"]


@pytest.mark.parametrize("key", ["error_description", "message", "error"])
def test_the_servers_words_never_show_the_password(breeder, key):
    lab = breeder()
    said = f"No user has {'x' * 280} {HIDDEN}"
    lab.remote.fail("/token", reply({key: said, "token": "issued-token"}, 401), method="POST")
    error = lab.error("connect", auth=PERSON | {"password": HIDDEN})
    assert "No user has" in error["message"] and not mentions(error, HIDDEN[:6], "issued-token")


def test_a_password_that_a_token_route_refused_goes_nowhere_else(brapi_drop_in, brapi_remote):
    remote = brapi_remote()
    remote.base = "/team/brapi/v2"
    auth = PERSON | {"password": HIDDEN}
    url = remote.origin + remote.base
    brapi_drop_in().fails("auth_token_exchange_failed", "brapi_connect", baseUrl=url, auth=auth)
    assert [one.target for one in remote.seen] == ["/team/brapi/v2/token"]


def test_two_kinds_of_credentials_on_one_alias(brapi_drop_in, brapi_remote):
    remote = brapi_remote()
    server = brapi_drop_in(**variables(BEARER | PERSON, remote))
    assert not leaks(server.fails("mixed_credentials", "brapi_connect", alias="lab"))
    assert remote.seen == []


def test_an_argument_beats_the_alias_which_beats_the_default(brapi_drop_in, brapi_remote):
    remote = brapi_remote()
    server = brapi_drop_in(
        **variables({"token": "by-default"}, remote, "DEFAULT"),
        **variables({"token": "by-alias", "apiKey": ""}, remote, "MY_LAB"),
    )
    for arguments, header in [
        ({"alias": "my-lab", "auth": BEARER | {"token": "by-argument"}}, "Bearer by-argument"),
        ({"alias": "my-lab", "auth": {"mode": "none"}}, None),
        ({"alias": "my-lab"}, "Bearer by-alias"),
        ({"alias": "another"}, "Bearer by-default"),
    ]:
        remote.seen.clear()
        server.call("brapi_connect", **arguments)
        server.call("brapi_find_studies", alias=arguments["alias"])
        assert {one.headers["Authorization"] for one in remote.seen} == {header}


@pytest.mark.parametrize("auth", [BEARER, PERSON], ids=["bearer", "sgn"])
def test_default_secrets_stay_with_the_default_server(brapi_drop_in, brapi_remote, auth):
    home, other = brapi_remote(), brapi_remote()
    server = brapi_drop_in(**variables(auth, home, "DEFAULT"), BRAPI_THIRD_BASE_URL=other.url)
    for arguments in ({"alias": "second", "baseUrl": other.url}, {"alias": "third"}):
        assert server.call("brapi_connect", **arguments)["auth"]["mode"] == "none"
    server.call_raw("brapi_connect", baseUrl=other.url)
    assert other.seen and not got_a_secret(other)


def test_an_alias_with_secrets_cannot_be_pointed_elsewhere(brapi_drop_in, brapi_remote):
    home, other = brapi_remote(), brapi_remote()
    server = brapi_drop_in(**variables(BEARER, home))
    for url in (other.url, f"{home.origin}/other/v2", f"{home.url}0"):
        server.fails("auth_base_url_mismatch", "brapi_connect", alias="lab", baseUrl=url)
    assert home.seen == other.seen == []
    assert server.call("brapi_connect", alias="lab", baseUrl=home.url)["auth"]["mode"] == "bearer"


def test_secrets_without_a_url_go_nowhere(brapi_drop_in, brapi_remote):
    other = brapi_remote()
    server = brapi_drop_in(**variables(BEARER))
    server.fails("alias_base_url_unset", "brapi_connect", alias="lab")
    server.call_raw("brapi_connect", alias="lab", baseUrl=other.url)
    assert not got_a_secret(other)


@pytest.mark.parametrize("auth", [BEARER, KEY, PERSON], ids=["bearer", "key", "sgn"])
def test_a_redirect_to_another_origin_gets_no_secret(brapi_drop_in, brapi_remote, auth):
    home, other = brapi_remote(), brapi_remote()
    server = brapi_drop_in(**variables(auth, home))
    server.call("brapi_connect", alias="lab")
    home.fail("/studies", reply("Moved", 302, Location=f"{other.url}/studies"))
    server.call_raw("brapi_find_studies", alias="lab")
    home.fail("/token", reply("Moved", 307, Location=f"{other.url}/token"), method="POST")
    home.fail("/germplasm", reply("Sign in again", 401), times=1)
    server.call_raw("brapi_find_germplasm", alias="lab")
    assert got_a_secret(home) and not got_a_secret(other)


def test_a_redirect_within_the_server_keeps_the_secret(breeder):
    lab = breeder(env=variables(BEARER), **NEEDS_BEARER)
    lab.remote.fail("/studies/old", reply("Moved", 302, Location=f"{lab.remote.url}/studies/s1"))
    assert lab.call("raw_get", path="/studies/old")["result"]["studyDbId"] == "s1"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_caller_cannot_name_a_private_address(start, brapi_remote, host):
    remote, server = brapi_remote(), start("brapi", env=QUICK)
    url = remote.url.replace("127.0.0.1", host)
    server.fails("private_address_blocked", "brapi_connect", baseUrl=url)
    server.fails("unknown_alias", "brapi_server_info")
    assert remote.seen == []


def test_the_operators_url_opens_no_other_private_address(breeder, brapi_remote):
    lab, other = breeder().connected(), brapi_remote()
    lab.server.fails("private_address_blocked", "brapi_connect", alias="x", baseUrl=other.url)
    lab.remote.fail("/studies", reply("Moved", 302, Location=f"{other.url}/studies"))
    lab.error("find_studies")
    error_of(lab.call_raw("connect", auth=PROGRAM | {"tokenUrl": f"{other.origin}/oauth/token"}))
    assert other.seen == []


@pytest.mark.parametrize("mode", MODES)
def test_the_lineage_of_a_dataframe_masks_the_credentials_of_its_call(breeder, mode):
    auth, quirks = MODES[mode]
    # So long a name is cut from the result of connecting, and goes to a dataframe.
    lab = breeder(name="x" * 50_000, **quirks)
    name = lab.call("connect", auth=auth)["overflow"]["dataframe"]["tableName"]
    described = lab.server.call("dataframe_describe", dataframe=name)
    assert mentions(described, "(secret)") and not leaks(described)


@pytest.fixture
def over_http(listen):
    return lambda **env: listen(LABPORT, "brapi", **OVER_HTTP | env)


def test_each_session_has_its_own_connections(over_http, brapi_remote):
    remote, server = brapi_remote(**NEEDS_BEARER), over_http(MCP_LOG_LEVEL="debug")
    ann = server.client()
    ann.call("brapi_connect", baseUrl=remote.url, auth=BEARER)
    for stranger in (server.client(), server.client(MODERN)):
        stranger.fails("unknown_alias", "brapi_find_studies")
    assert ann.call("brapi_find_studies")["totalCount"] == 4
    server.stop()
    assert not leaks(server.lines)


@pytest.mark.parametrize("tenant_shares", ["false", "true"])
@pytest.mark.parametrize(("revision", "isolation"), [(MODERN, "true"), (LEGACY, "false")])
def test_signed_in_users_never_share_a_connection(
    over_http, brapi_remote, revision, isolation, tenant_shares
):
    remote = brapi_remote(**NEEDS_BEARER)
    server = over_http(
        BRAPI_SESSION_ISOLATION=isolation, LABPORT_SHARE_TENANT_DATAFRAMES=tenant_shares, **JWT_MODE
    )
    ann, ann_again, colleague, stranger = (
        server.client(revision, token=token_of(sub=user, tid=tenant))
        for user, tenant in (("ann", "one"), ("ann", "one"), ("bob", "one"), ("ann", "two"))
    )
    ann.call("brapi_connect", baseUrl=remote.url, auth=BEARER)
    assert ann_again.call("brapi_find_studies")["totalCount"] == 4
    for other in (colleague, stranger):
        assert "There are" not in other.fails("unknown_alias", "brapi_find_studies")
    elsewhere = brapi_remote()
    colleague.call("brapi_connect", baseUrl=elsewhere.url)
    assert ann.call("brapi_server_info")["baseUrl"] == remote.url and not got_a_secret(elsewhere)
    assert not any(mentions(str(request), ann.token) for request in remote.seen)


def test_strangers_who_share_can_neither_sign_in_nor_move_an_alias(over_http, brapi_remote):
    home, other = brapi_remote(), brapi_remote()
    server = over_http(BRAPI_LAB_BASE_URL=home.url)
    ann, bob = server.client(MODERN), server.client(MODERN)
    ann.fails("auth_session_required", "brapi_connect", baseUrl=other.url, auth=BEARER)
    for client in (ann, bob):
        client.call("brapi_connect", alias="ours", baseUrl=home.url)
    for alias in ("ours", "lab"):
        bob.fails("auth_session_required", "brapi_connect", alias=alias, baseUrl=other.url)
        assert ann.call("brapi_server_info", alias=alias)["baseUrl"] == home.url
    assert other.seen == []


@pytest.mark.parametrize("revision", [LEGACY, MODERN])
def test_the_operator_may_let_callers_share_everything(over_http, brapi_remote, revision):
    home, other = brapi_remote(**NEEDS_BEARER), brapi_remote()
    server = over_http(BRAPI_SESSION_ISOLATION="false")
    ann, bob = server.client(revision), server.client(revision)
    ann.call("brapi_connect", baseUrl=home.url, auth=BEARER)
    assert bob.call("brapi_find_studies")["totalCount"] == 4
    bob.call("brapi_connect", baseUrl=other.url)
    assert ann.call("brapi_server_info")["baseUrl"] == other.url and not got_a_secret(other)
