"""The HTTP side: sign-in, saved searches, and the envelope around each route's answer."""

import secrets
import sys
import threading
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, unquote

from loopback import LoopbackServer, Reply, Request, html, reply

from . import images, writes
from .database import Database
from .defects import Defects
from .query import Answer, Crash, Note, Query, Refusal, Row
from .services import ROUTES, listed_services, no_records

USER, PASSWORD = "tester", "made-up"
DEFAULT_PAGE_SIZE, SAVED_ROWS = 10, 100_000
SIGN_IN_FIRST = "You must login and have permission to access this BrAPI call."


def envelope(result: Any, notes: list[Note], total: int = 0, page: int = 0, size: int = 1) -> Row:
    counts = {"totalCount": total, "totalPages": -(-total // size)}
    metadata = {
        "datafiles": [],
        "pagination": {"currentPage": page, "pageSize": size} | counts,
        "status": [{"messageType": kind, "message": message} for kind, message in notes],
    }
    return {"metadata": metadata, "result": result}


def loading(module: str) -> Note:
    return "INFO", f"Loading CXGN::BrAPI::v2::{module}"


class BreedbaseServer(LoopbackServer):
    """Writes need a token. With `private`, so does every read."""

    def __init__(
        self, db: Database, defects: Defects | None = None, private: bool = False, delay: float = 0
    ) -> None:
        self.db = db
        self.defects = defects or Defects()
        self.private = private
        self.tokens: list[str] = []  # Those that are valid.
        self.searches: dict[str, list[Any]] = {}
        self.writing = threading.Lock()
        super().__init__(delay=delay)

    def answer(self, request: Request) -> Reply:
        if request.path.startswith("/data/images/"):
            return self.image_file(request.path)
        query = self.query_of(request)
        notes = [("INFO", f"BrAPI base call found with page={query.page}, pageSize={query.size}")]
        if request.path == "/token":
            return self.sign_in(request, notes)
        searching = request.path.startswith("/search/")
        writing = request.method != "GET" and not searching
        signed_in = request.headers["Authorization"] in [f"Bearer {one}" for one in self.tokens]
        if not signed_in and (writing or self.private):
            return reply(envelope(None, [("ERROR", SIGN_IN_FIRST)]), 401)
        try:
            answer = self.route(request, query, notes)
        except Crash:
            return html(500, "Server Error")
        except Refusal as refusal:
            notes += [*refusal.notes, ("ERROR", refusal.message)]
            return reply(envelope(None, notes), refusal.status)
        notes += [*answer.notes, ("INFO", answer.message)]
        paging = answer.paging or (query.page, query.size)
        status = 202 if searching and request.method == "POST" else 200
        return reply(envelope(answer.result, notes, answer.total, *paging), status)

    def query_of(self, request: Request) -> Query:
        searching = request.method == "POST" and request.path.startswith("/search/")
        body = request.json if searching else {}
        page, size = (
            int(body.get(name) or request.query.get(name, ["0"])[0] or 0)
            for name in ("page", "pageSize")
        )
        parameters = body if searching else dict(request.query)
        size = size or DEFAULT_PAGE_SIZE
        return Query(self.db, self.defects, self.origin, page, size, parameters, searching)

    def route(self, request: Request, query: Query, notes: list[Note]) -> Answer:
        """Adds to `notes` the modules that Breedbase would say it loads."""
        parts = [unquote(part) for part in request.path.split("/")[1:]]
        service = self.service_for(request.method, parts, query)
        query.key = next((part for part, one in zip(parts, service, strict=True) if one == "*"), "")
        if service[0] == "search" and query.key:
            notes.append(loading("Results"))
            return self.saved_page(query)
        module, route = ROUTES.get("/".join(service).removeprefix("search/"), ("Other", no_records))
        notes.append(loading(module))
        if query.searching:
            found = route(self.rows_to_save(query))
            key = secrets.token_urlsafe(12)
            self.searches[key] = found.result.get("data") or []
            notes += [*found.notes, ("INFO", found.message), loading("Results")]
            return Answer({"searchResultsDbId": key}, 0, f"search {module} result constructed")
        if request.method == "GET":
            return route(query)
        if service[0] != "observations":
            raise Refusal("This imitation stores only observations.", 501)
        return self.write(request, query)

    def service_for(self, method: str, parts: list[str], query: Query) -> list[str]:
        """The listed service that a path asks for, with `*` for its id."""
        fitting = []
        for service, methods in listed_services(query).items():
            pattern = ["*" if part[0] == "{" else part for part in service.split("/")]
            alike = all(ours in ("*", theirs) for ours, theirs in zip(pattern, parts, strict=False))
            if method in methods and len(pattern) == len(parts) and alike:
                fitting.append(pattern)
        if fitting:
            return min(fitting, key=lambda pattern: pattern.count("*"))
        if self.defects.unknown_route_is_500:
            raise Crash
        raise Refusal("There is no such route.", 404)

    def rows_to_save(self, query: Query) -> Query:
        if not self.defects.search_saves_one_page:
            return replace(query, page=0, size=sys.maxsize)
        return query if query.parameters.get("pageSize") else replace(query, size=SAVED_ROWS)

    def saved_page(self, query: Query) -> Answer:
        if query.key not in self.searches:
            raise Crash
        answer = query.listing(
            self.searches[query.key], lambda row: row, "search result constructed"
        )
        answer.result["data"] = [row for row in answer.result["data"] if row]
        return answer

    def write(self, request: Request, query: Query) -> Answer:
        body, overwrite = request.json, request.method == "PUT"
        if isinstance(body, list) == overwrite:
            raise Refusal(f"JSON {'hash' if overwrite else 'array'} body required", 400)
        if overwrite:
            by_id = {query.key: body} if query.key else body
            body = [row | {"observationDbId": key} for key, row in by_id.items()]
        with self.writing:
            return writes.store(query, body, USER, overwrite)

    def sign_in(self, request: Request, notes: list[Note]) -> Reply:
        if "json" in request.headers.get("Content-Type", ""):
            return reply(envelope(None, [("ERROR", "JSON array body required")]), 400)
        form = parse_qs(request.body.decode())
        right = (form.get("username"), form.get("password")) == ([USER], [PASSWORD])
        outcome = ("INFO", "Login Successfull") if right else ("ERROR", "Incorrect Password")
        token = secrets.token_hex(16) if right else None
        if token:
            self.tokens.append(token)
        body = {
            "metadata": envelope(None, [*notes, loading("Authentication"), outcome])["metadata"],
            "access_token": token,
            "userDisplayName": "Test User" if right else None,
            "expires_in": 7200,
        }
        return reply(body, 200 if right or self.defects.failed_sign_in_is_200 else 401)

    def image_file(self, path: str) -> Reply:
        for image in self.db.images.values():
            if images.file_path(image) == path:
                return 200, {"Content-Type": "image/jpeg"}, images.file_content(image)
        return html(404, "Not Found")
