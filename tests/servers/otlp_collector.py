"""A loopback OTLP/HTTP receiver, which decodes exports with the official protobuf classes."""

import base64
import json
from dataclasses import dataclass

from google.protobuf.json_format import ParseDict
from http_harness import Upstream
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span as WireSpan
from opentelemetry.proto.trace.v1.trace_pb2 import Status

MESSAGES = {"/v1/traces": ExportTraceServiceRequest, "/v1/metrics": ExportMetricsServiceRequest}


def values_of(attributes):
    return {one.key: getattr(one.value, one.value.WhichOneof("value")) for one in attributes}


def with_base64_ids(fields):
    """OTLP's JSON has ids in hexadecimal, where protobuf's own has base64."""
    for key in {"traceId", "spanId", "parentSpanId"} & fields.keys():
        fields[key] = base64.b64encode(bytes.fromhex(fields[key])).decode()
    return fields


@dataclass
class Span:
    name: str
    kind: str
    trace: str
    id: str
    parent: str
    failed: bool
    attributes: dict
    wire: WireSpan

    @classmethod
    def of(cls, wire):
        kind = WireSpan.SpanKind.Name(wire.kind).removeprefix("SPAN_KIND_")
        ids = (wire.trace_id.hex(), wire.span_id.hex(), wire.parent_span_id.hex())
        failed = wire.status.code == Status.STATUS_CODE_ERROR
        return cls(wire.name, kind, *ids, failed, values_of(wire.attributes), wire)


class Collector(Upstream):
    def __init__(self, **options):
        super().__init__(**options)
        self.routes.update(dict.fromkeys(MESSAGES, lambda _: (200, {}, b"")))

    def settings(self, **more):
        return {"OTEL_ENABLED": "true", "OTEL_EXPORTER_OTLP_ENDPOINT": self.url} | more

    def exports(self, path):
        for request in list(self.seen):
            if request["path"] != path:
                continue
            headers, body = request["headers"], request["body"]
            if headers["Content-Type"] == "application/json":
                yield ParseDict(json.loads(body, object_hook=with_base64_ids), MESSAGES[path]())
            else:
                assert headers["Content-Type"] == "application/x-protobuf"
                yield MESSAGES[path].FromString(body)

    def resources(self):
        return [each for export in self.exports("/v1/traces") for each in export.resource_spans]

    def spans(self):
        scopes = [scope for each in self.resources() for scope in each.scope_spans]
        return [Span.of(span) for scope in scopes for span in scope.spans]

    def span(self, name):
        """The only span of that name."""
        (found,) = [span for span in self.spans() if span.name == name]
        return found

    def children(self, parent):
        found = [span for span in self.spans() if span.parent == parent.id]
        assert all(span.trace == parent.trace for span in found)
        return sorted(found, key=lambda span: span.wire.start_time_unix_nano)

    def metrics(self):
        """By name, from the last export. They are cumulative."""
        *_, last = self.exports("/v1/metrics")
        scopes = [scope for each in last.resource_metrics for scope in each.scope_metrics]
        return {metric.name: metric for scope in scopes for metric in scope.metrics}
