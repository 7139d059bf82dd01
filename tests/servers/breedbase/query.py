"""What a route is asked, and what it answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .database import Database
from .defects import Defects

Row = dict[str, Any]
Note = tuple[str, str]  # The type and text of a message in `metadata.status`.
# For each filter's singular name, a record's value or values.
type Filters[T] = Mapping[str, Callable[[T], Any]]

PLURALS = {"genus": "genera", "species": "species", "traitClass": "traitClasses"}


class Crash(Exception):
    """Breedbase's code dies here, and its host answers 500 with an HTML page."""


@dataclass
class Refusal(Exception):
    message: str
    status: int
    notes: Sequence[Note] = ()


@dataclass
class Answer:
    result: Any
    total: int
    message: str
    notes: Sequence[Note] = ()
    paging: tuple[int, int] | None = None  # The page and size reported, if not those asked for.


def plural(name: str) -> str:
    return PLURALS.get(name, name + "s")


def nulls(names: str) -> Row:
    return dict.fromkeys(names.split())


@dataclass
class Query:
    db: Database
    defects: Defects
    origin: str
    page: int
    size: int
    parameters: Row = field(default_factory=dict)  # Of the query string, or of a search's body.
    searching: bool = False
    key: str = ""  # The id in the path.

    def values(self, name: str) -> list[str]:
        """A filter's values, under its singular or plural name."""
        given = self.parameters.get(name) or self.parameters.get(plural(name)) or []
        if not isinstance(given, list):
            if self.defects.search_scalars_fail:
                raise Crash
            given = [given]
        return [str(one) for one in given if one != ""]

    def value(self, name: str, default: str = "") -> str:
        return next(iter(self.values(name)), default)

    def require_numbers(self, names: str) -> None:
        """Breedbase pastes these filters into SQL as numbers."""
        given = (one for name in names.split() for one in self.values(name))
        if self.defects.text_ids_fail and not all(one.isdigit() for one in given):
            raise Crash

    def ignoring(self, names: str, defect: bool = True) -> "Query":
        """Without these filters, if the defect is on."""
        dropped = {one for name in names.split() for one in (name, plural(name)) if defect}
        return self.keeping(lambda name: name not in dropped)

    def keeping(self, wanted: Callable[[str], bool]) -> "Query":
        return replace(self, parameters={k: v for k, v in self.parameters.items() if wanted(k)})

    def standard_names(self, filters: Iterable[str]) -> "Query":
        """For a route that knows only singular names in GET, and plural ones in a search."""
        unknown = {name if self.searching else plural(name) for name in filters}
        return self.keeping(lambda name: name not in unknown)

    def narrowed(self, **parameters: Any) -> "Query":
        return replace(self, parameters=parameters)

    def select[T](self, records: Iterable[T], filters: Filters[T]) -> list[T]:
        found = list(records)
        for name, read in filters.items():
            if wanted := set(self.values(name)):
                found = [record for record in found if has_any(read(record), wanted)]
        return found

    def window[T](self, records: Sequence[T]) -> Sequence[T]:
        return records[self.page * self.size : (self.page + 1) * self.size]

    def listing[T](self, records: Sequence[T], show: Callable[[T], Any], message: str) -> Answer:
        return Answer({"data": [show(one) for one in self.window(records)]}, len(records), message)

    def only_row(self, listing: Answer) -> Answer:
        """The answer for one record's path, from the listing of that record."""
        rows = listing.result["data"]
        if not rows and not self.defects.missing_record_is_200:
            raise Refusal("There is no such record.", 404)
        return replace(listing, result=rows[0] if rows else None)

    def missing(self, message: str) -> Refusal:
        return Refusal(message, 200 if self.defects.missing_record_is_200 else 404)


def has_any(value: Any, wanted: set[str]) -> bool:
    if value is None or isinstance(value, str):
        return value in wanted
    return not wanted.isdisjoint(value)


def by_path(route: Callable[[Query], Answer], name: str) -> Callable[[Query], Answer]:
    """The route of one record, from that of its list and the name of its id."""
    return lambda query: query.only_row(route(query.narrowed(**{name: [query.key]})))
