"""A few calls at a time, a bounded queue, and a quick refusal for the rest."""

import threading
from collections import deque
from typing import Any

import grpc

from snapfind.errors import OverloadedError
from snapfind_services.runtime import metrics
from snapfind_services.runtime.status import Behaviour, CallError, UnaryInterceptor


class Admission(UnaryInterceptor):
    """One for a process, whichever way its calls arrive."""

    def __init__(self, component: str, workers: int, queue: int, longest: float) -> None:
        self.capacity = workers + queue
        self._component, self._longest = component, longest
        self._free, self._line = workers, deque[threading.Event]()
        self._queue, self._lock = queue, threading.Lock()
        metrics.CALLS_RUNNING.labels(component).set_function(lambda: workers - self._free)
        metrics.CALLS_WAITING.labels(component).set_function(lambda: len(self._line))

    def refuse_if_full(self) -> None:
        if not self._free and len(self._line) >= self._queue:
            raise OverloadedError(f"the {self._component} service is overloaded; try again later")

    def around(
        self, method: str, behaviour: Behaviour, request: Any, context: grpc.ServicerContext
    ) -> Any:
        left: float | None = context.time_remaining()
        self._enter(self._longest if left is None else min(left, self._longest))
        try:
            if not context.is_active():  # nobody is waiting for the answer any more
                raise CallError(grpc.StatusCode.DEADLINE_EXCEEDED, "Deadline Exceeded")
            return behaviour(request, context)
        finally:
            with self._lock:
                if self._line:
                    self._line.popleft().set()
                else:
                    self._free += 1

    def _enter(self, seconds: float) -> None:
        with self._lock:
            self.refuse_if_full()
            if self._free:
                self._free -= 1
                return
            self._line.append(turn := threading.Event())
        turn.wait(seconds)
        with self._lock:
            if not turn.is_set():
                self._line.remove(turn)
                raise CallError(grpc.StatusCode.DEADLINE_EXCEEDED, "Deadline Exceeded")
