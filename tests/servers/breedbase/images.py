"""Images' records and files."""

import hashlib

from .database import Image
from .query import Answer, Filters, Query, Row, nulls

FILTERS: Filters[Image] = {
    "imageDbId": lambda image: image.id,
    "imageName": lambda image: image.name,
    "imageFileName": lambda image: image.name,
    "observationUnitDbId": lambda image: image.unit.id,
    "observationDbId": lambda image: None,
    "descriptiveOntologyTerm": lambda image: None,
    "mimeType": lambda image: "image/jpeg",
}


def file_path(image: Image) -> str:
    digest = hashlib.md5(image.id.encode()).hexdigest()
    folders = [digest[at : at + 2] for at in range(0, 8, 2)]
    return "/".join(["/data/images", *folders, digest[8:], "medium.jpg"])


def file_content(image: Image) -> bytes:
    """A JPEG's markers around a comment, which is the image's name."""
    name = image.name.encode()
    return b"\xff\xd8\xff\xfe" + (len(name) + 2).to_bytes(2) + name + b"\xff\xd9"


def images(query: Query) -> Answer:
    query = query.ignoring("observationDbId", query.defects.other_filters_ignored)
    query.require_numbers("imageDbId observationUnitDbId")
    found = query.select(query.db.images.values(), FILTERS)
    answer = query.listing(
        found, lambda one: image_row(query, one), "Image search result constructed"
    )
    if query.page and query.defects.later_image_pages_empty:
        answer.result["data"] = []
    return answer


def image_row(query: Query, image: Image) -> Row:
    unit = image.unit
    return nulls("description imageFileSize imageLocation imageTimeStamp") | {
        "imageDbId": image.id,
        "imageName": image.name,
        "imageFileName": image.name,
        "imageURL": query.origin + file_path(image),
        "mimeType": "image/jpeg",
        "imageHeight": 1,
        "imageWidth": 1,
        "observationUnitDbId": unit.id,
        "additionalInfo": {
            "observationLevel": unit.level,
            "observationUnitName": unit.name,
            "tags": [],
        },
        "copyright": "tester ",
        "descriptiveOntologyTerms": [],
        "externalReferences": [],
        "observationDbIds": [],
    }
