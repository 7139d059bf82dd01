"""Writes synthetic mzML. Parts are strings, so a test can damage or respell any of them."""

import base64
import gzip
import re
import struct
import zlib
from xml.sax.saxutils import quoteattr

from encoders import NONE, ZLIB, encode

MZ, INTENSITY, CHARGE, TIME, WAVELENGTH = 1000514, 1000515, 1000516, 1000595, 1000617
SECOND, MINUTE, MILLISECOND, HOUR = "UO:0000010", "UO:0000031", "UO:0000028", "UO:0000032"
POSITIVE, NEGATIVE, CENTROID, PROFILE = 1000130, 1000129, 1000127, 1000128
LEVEL, START_TIME, FAIMS, OOK0, DRIFT_TIME = 1000511, 1000016, 1001581, 1002815, 1002476
SCAN_GROUP = 1000616
TIC, SRM = 1000235, 1001473
DTYPES = {
    "float64": 1000523,
    "float32": 1000521,
    "float16": 1000520,
    "int64": 1000522,
    "int32": 1000519,
}


def element(tag, content="", /, **attributes):
    """An attribute that is None is left out."""
    given = "".join(f" {k}={quoteattr(str(v))}" for k, v in attributes.items() if v is not None)
    return f"<{tag}{given}>\n{content}</{tag}>\n" if content else f"<{tag}{given}/>\n"


def listed(tag, items, **attributes):
    return element(tag, "".join(items), count=len(items), **attributes) if items else ""


def cv(number, value="", unit=None, name="term"):
    """Nothing for a term or value of None. Names are all alike, since only accessions count."""
    if number is None or value is None:
        return ""
    accession = f"MS:{number}"
    return element(
        "cvParam", cvRef="MS", accession=accession, name=name, value=value, unitAccession=unit
    )


def group_ref(name):
    return element("referenceableParamGroupRef", ref=name)


def stored_array(data, terms, **attributes):
    text = base64.b64encode(data).decode()
    attributes.setdefault("encodedLength", len(text))
    return element("binaryDataArray", f"{terms}<binary>{text}</binary>\n", **attributes)


def array(kind, values, dtype="float64", codec=ZLIB, unit=None, **attributes):
    terms = cv(DTYPES[dtype]) + cv(codec) + cv(kind, unit=unit)
    return stored_array(encode(values, dtype, codec), terms, **attributes)


def scan(time=None, unit=SECOND, more=""):
    return element("scan", cv(START_TIME, time, unit) + more)


def scan_windows(*limits):
    windows = [element("scanWindow", cv(1000501, low) + cv(1000500, high)) for low, high in limits]
    return listed("scanWindowList", windows)


def precursor(mz=None, charge=None, window=None, more="", **attributes):
    """`window` is (target, lower offset, upper offset)."""
    parts = ""
    if window:
        terms = "".join(map(cv, (1000827, 1000828, 1000829), window))
        parts += element("isolationWindow", terms + more)
    if mz is not None:
        ion = element("selectedIon", cv(1000744, mz) + cv(1000041, charge))
        parts += listed("selectedIonList", [ion])
    return element("precursor", parts + element("activation", cv(1000422)), **attributes)


def spectrum(
    id,
    mz=(100.5, 200.25, 300.125),
    intensity=(10, 20, 30),
    *,
    level=1,
    time=None,
    polarity=POSITIVE,
    kind=CENTROID,
    more="",
    scans=None,
    precursors=(),
    arrays=None,
    length=None,
):
    if arrays is None:
        arrays = [array(MZ, mz), array(INTENSITY, intensity, "float32")]
    content = cv(LEVEL, level) + cv(polarity) + cv(kind) + more
    content += listed("scanList", [scan(time)] if scans is None else scans)
    content += listed("precursorList", precursors) + listed("binaryDataArrayList", arrays)
    length = len(mz) if length is None else length
    return element("spectrum", content, index="@", id=id, defaultArrayLength=length)


def chromatogram(id, times=(0, 1, 2), intensity=(5, 7, 9), unit=SECOND, kind=TIC, dtype="float64"):
    arrays = [array(TIME, times, dtype, NONE, unit), array(INTENSITY, intensity, "float32")]
    content = cv(kind) + listed("binaryDataArrayList", arrays)
    return element("chromatogram", content, index="@", id=id, defaultArrayLength=len(times))


def header(groups, model, serial):
    source = element("sourceFile", cv(1000768), id="raw", name="run.raw", location="file:///data")
    components = [
        element(tag, cv(term), order=order)
        for order, (tag, term) in enumerate(
            [("source", 1000073), ("analyzer", 1000484), ("detector", 1000624)], 1
        )
    ]
    instrument = cv(1000483, name=model) + cv(1000529, serial) + listed("componentList", components)
    method = element("processingMethod", cv(1000544), order=0, softwareRef="writer")
    shared = [element("referenceableParamGroup", text, id=id) for id, text in groups.items()]
    return "".join(
        [
            listed("cvList", [element("cv", id="MS", fullName="PSI-MS", version="4", URI="u:ms")]),
            element(
                "fileDescription",
                element("fileContent", cv(1000579)) + listed("sourceFileList", [source]),
            ),
            listed("referenceableParamGroupList", shared),
            listed("sampleList", [element("sample", id=id, name="leaf") for id in ("s1", "s2")]),
            listed("softwareList", [element("software", cv(1000615), id="writer", version="3.1")]),
            listed("scanSettingsList", [element("scanSettings", id="settings")]),
            listed(
                "instrumentConfigurationList",
                [element("instrumentConfiguration", instrument, id="IC1")],
            ),
            listed("dataProcessingList", [element("dataProcessing", method, id="conversion")]),
        ]
    )


def document(
    spectra=(),
    chromatograms=(),
    *,
    groups=None,
    model="Synthetic 1",
    serial="SN1",
    started="2024-03-01T09:30:00+01:00",
):
    lists = ""
    for tag, records in (("spectrumList", spectra), ("chromatogramList", chromatograms)):
        numbered = [text.replace('"@"', f'"{i}"', 1) for i, text in enumerate(records)]
        lists += listed(tag, numbered, defaultDataProcessingRef="conversion")
    run = element(
        "run", lists, id="run", defaultInstrumentConfigurationRef="IC1", startTimeStamp=started
    )
    content = header(groups or {}, model, serial) + run
    root = element(
        "mzML", content, xmlns="http://psi.hupo.org/ms/mzml", id="synthetic", version="1.1.0"
    )
    return f'<?xml version="1.0" encoding="utf-8"?>\n{root}'.encode()


def records_of(xml):
    """The start tag of each record, as a match whose groups are its kind and id."""
    return list(re.finditer(rb'<(spectrum|chromatogram) [^>]*?\bid="([^"]*)"', xml))


def indexed(xml, misplace=lambda offset: offset):
    """The document inside an <indexedmzML>. `misplace` changes each record's offset."""
    xml = xml.replace(b"<mzML", b"<indexedmzML>\n<mzML", 1)
    indexes = []
    for kind in (b"spectrum", b"chromatogram"):
        entries = [
            f'<offset idRef="{found[2].decode()}">{misplace(found.start())}</offset>\n'
            for found in records_of(xml)
            if found[1] == kind
        ]
        indexes += [element("index", "".join(entries), name=kind.decode())] * bool(entries)
    ending = f"<indexListOffset>{len(xml)}</indexListOffset>\n</indexedmzML>\n"
    return xml + (listed("indexList", indexes) + ending).encode()


def many_members(xml, size):
    return b"".join(gzip.compress(xml[i : i + size], 1) for i in range(0, len(xml), size))


def with_embedded_index(xml, key=lambda kind, id: kind[:1] + b":" + id, level=1):
    """A gzip member for each record, and their offsets in the first member's comment."""
    records = records_of(xml)
    cuts = [0, *(found.start() for found in records), len(xml)]
    members = [gzip.compress(xml[a:b], level) for a, b in zip(cuts, cuts[1:], strict=False)]
    keys = [key(*found.groups()) for found in records]
    key_width, offset_width, plain_header = max(map(len, keys)), 20, 10
    comment = b"FU\x01" + struct.pack("BB", key_width, offset_width)
    offset = len(members[0]) + len(comment) + len(keys) * (key_width + offset_width) + 1
    for one, member in zip(keys, members[1:], strict=True):
        digits = str(offset + plain_header).encode()
        comment += one.rjust(key_width, b"\xac") + digits.rjust(offset_width, b"\xac")
        offset += len(member)
    first = members[0]
    members[0] = first[:3] + b"\x10" + first[4:plain_header] + comment + b"\0" + first[10:]
    assert zlib.decompress(members[0], 31) == xml[: cuts[1]]
    return b"".join(members)


def ordinary_run(count=6):
    """MS1 and MS2 by turns, ten seconds apart, and a TIC in minutes."""
    spectra = [
        spectrum(
            f"scan={n}",
            [100.0 + n, 200.0 + n, 300.0 + n],
            [n, 2 * n, 3 * n],
            level=2 - n % 2,
            time=10 * n,
            precursors=[] if n % 2 else [precursor(400 + n, 2, (400 + n, 0.5, 1))],
        )
        for n in range(1, count + 1)
    ]
    return document(spectra, [chromatogram("TIC", unit=MINUTE)])
