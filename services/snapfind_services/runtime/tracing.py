"""Traces and logs. A request's id is its trace's, in every process that it passes through."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

_TRACER, _W3C = trace.get_tracer("snapfind"), TraceContextTextMapPropagator()


def span(name: str, headers: Mapping[str, str]) -> AbstractContextManager[trace.Span]:
    """Part of the trace that `headers` name, or else of this thread's, or else a new one."""
    return _TRACER.start_as_current_span(
        name,
        _W3C.extract(headers) if headers.get("traceparent") else None,
        trace.SpanKind.SERVER,
        # An error's message may quote what a user sent.
        record_exception=False,
        set_status_on_exception=False,
    )


def trace_headers() -> dict[str, str]:
    """What continues this thread's trace in another process."""
    headers: dict[str, str] = {}
    _W3C.inject(headers)
    return headers


def request_id() -> str:
    number = trace.get_current_span().get_span_context().trace_id
    return f"{number:032x}" if number else ""


@contextmanager
def telemetry(component: str, *, as_json: bool, endpoint: str | None) -> Iterator[None]:
    """Set up a serving process's logs and traces. Traces are sent only to an `endpoint`."""
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from pythonjsonlogger.json import JsonFormatter

    def with_request(record: logging.LogRecord) -> bool:
        record.request_id = request_id()
        return True

    handler = logging.StreamHandler()
    handler.addFilter(with_request)
    handler.setFormatter(
        JsonFormatter(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            static_fields={"component": component},
            timestamp="time",
        )
        if as_json
        else logging.Formatter("%(asctime)s %(levelname)s %(message)s %(request_id)s")
    )
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("snapfind").setLevel(logging.INFO)
    logging.getLogger("snapfind_services").setLevel(logging.INFO if as_json else logging.WARNING)
    logging.getLogger("elastic_transport").setLevel(logging.ERROR)  # its errors are raised too

    provider = TracerProvider(resource=Resource.create({"service.name": f"snapfind-{component}"}))
    if endpoint:
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter

        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint, timeout=3)))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.shutdown()
