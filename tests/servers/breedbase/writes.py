"""POST and PUT of observations. A request is checked whole, then stored whole."""

from collections import Counter
from dataclasses import dataclass

from .database import Observation, Unit, Variable
from .phenotyping import in_utc, unit_names
from .query import Answer, Crash, Note, Query, Refusal, Row

NOT_STORED = ("", "NA", ".")
CHECKED: list[Note] = [
    ("info", "Request structure is valid"),
    ("info", "Request data is valid"),
    ("info", "File for incoming brapi obserations saved in archive."),
]


@dataclass
class Write:
    sent: Row
    unit: Unit
    variable: Variable
    value: str
    collected: str | None


def store(query: Query, rows: list[Row], user: str, overwrite: bool) -> Answer:
    writes = checked(query, rows)
    # Breedbase looks up what is stored before it stores anything, so two rows may fill one cell.
    targets = [target_of(query, write, overwrite) for write in writes]
    counts: Counter[str] = Counter()
    echoes = []
    for write, target in zip(writes, targets, strict=True):
        collector = write.sent.get("collector") or user
        if write.value in NOT_STORED:
            counts["skipped"] += 1
        elif target is None:
            target = query.db.observe(
                write.unit, write.variable, write.value, write.collected, collector
            )
            counts["new"] += 1
        elif not overwrite or (target.value == write.value and query.defects.put_skips_same_value):
            counts["skipped"] += 1
        else:
            change(query, target, write, collector)
            counts["overwritten"] += 1
        echoes.append(echo(query, write, target, collector))
    if query.defects.echo_order_varies:
        echoes.reverse()
    message = (
        "All values in your file have been successfully processed!<br><br>"
        f"{counts['new']} new values stored<br>"
        f"{counts['skipped']} previously stored values skipped<br>"
        f"{counts['overwritten']} previously stored values overwritten<br>"
        "0 previously stored values removed<br><br>"
    )
    return Answer({"data": echoes}, len(rows), message, CHECKED)


def invalid(message: str) -> Refusal:
    return Refusal(message, 400, [CHECKED[0], ("400", "Invalid request.")])


def checked(query: Query, rows: list[Row]) -> list[Write]:
    if not rows:
        raise invalid("Request does not contain any observations.")
    writes = [parsed(query, row) for row in rows]
    cells = Counter(
        (one.unit, one.variable, one.sent.get("observationTimeStamp")) for one in writes
    )
    for (unit, variable, stamp), count in cells.items():
        if count > 1:
            cell = f"{unit.id}{variable.id}{stamp or ''}"
            raise invalid(
                f"Invalid request. The combination of {cell} appears more than once in the request"
            )
    if not all(passes_checks(write) for write in writes):
        notes = [*CHECKED, ("500", "Internal error.")]
        raise Refusal("Error: Your request did not pass the checks.", 500, notes)
    return writes


def parsed(query: Query, row: Row) -> Write:
    db = query.db
    for name in ("observationUnitDbId", "observationVariableDbId"):
        if not row.get(name):
            raise invalid(f'An observation object is missing required field "{name}"')
    unit = db.units.get(str(row["observationUnitDbId"]))
    variable = db.variables.get(str(row["observationVariableDbId"]))
    if not variable:
        raise Crash
    if not unit:
        raise invalid("The following observationUnitDbIds do not exist in the database: ")
    stamp, collected = row.get("observationTimeStamp"), None
    if stamp:
        try:
            collected = in_utc(stamp[:19] if query.defects.time_offset_dropped else stamp)
        except ValueError:
            raise Crash from None
    if key := row.get("observationDbId"):
        if key not in db.observations:
            raise invalid("The following observations do not exist in the database: 1")
    elif collected and query.defects.filled_cell_skipped:
        for old in unit.observations:
            if (old.variable, old.collected) == (variable, collected):
                raise invalid(
                    f"The combination of observationVariableDbId {variable.id} with "
                    f"observationUnitDbId {unit.id} at observationTimeStamp {stamp} already exists "
                    f"in the database with value {old.value} and observationDbId {old.id}. "
                    "To update this measurement includes its observationDbId in your request"
                )
    return Write(row, unit, variable, str(row.get("value", "")), collected)


def passes_checks(write: Write) -> bool:
    variable = write.variable
    if variable.repeated and not write.collected:
        return False
    if write.value in NOT_STORED:
        return True
    if variable.categories:
        return set(write.value.split(":")) <= {one.partition("=")[0] for one in variable.categories}
    if variable.data_type != "Numerical":
        return True
    try:
        number = float(write.value)
    except ValueError:
        return False
    too_low = variable.minimum is not None and number < variable.minimum
    return not too_low and (variable.maximum is None or number <= variable.maximum)


def target_of(query: Query, write: Write, overwrite: bool) -> Observation | None:
    """The stored observation that a row is taken to be, if any."""
    if overwrite and not query.defects.put_picks_by_unit_and_trait:
        return query.db.observations[write.sent["observationDbId"]]
    if not overwrite and not query.defects.filled_cell_skipped:
        return None
    cell = [one for one in write.unit.observations if one.variable is write.variable]
    if write.variable.repeated:
        if (
            query.defects.put_duplicates_repeated_score
            and "T" in write.sent["observationTimeStamp"]
        ):
            return None  # The time is compared as text with the database's own spelling.
        cell = [one for one in cell if one.collected == write.collected]
    return cell[-1] if cell else None


def change(query: Query, target: Observation, write: Write, collector: str) -> None:
    erases = query.defects.put_erases_time_and_collector
    if target.unit is not write.unit:
        target.unit.observations.remove(target)
        write.unit.observations.append(target)
    target.unit, target.variable, target.value = write.unit, write.variable, write.value
    if erases or write.collected:
        target.collected = write.collected
    if erases or write.sent.get("collector"):
        target.collector = collector


def echo(query: Query, write: Write, target: Observation | None, collector: str) -> Row:
    """What was sent, whether or not it was stored."""
    stamp = write.sent.get("observationTimeStamp")
    return {
        **unit_names(write.unit),
        **({"observationTimeStamp": stamp} if stamp else {}),
        "observationDbId": target.id if target else "",
        "observationLevel": write.unit.level,
        "observationVariableDbId": write.variable.id,
        "observationVariableName": write.variable.name,
        "value": 0 if write.value == "0" and query.defects.zero_echoed_as_number else write.value,
        "collector": collector,
        "uploadedBy": collector,
        "additionalInfo": None,
        "externalReferences": None,
    }
