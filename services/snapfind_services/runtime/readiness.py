"""Whether a process can do its job, from checks of what it depends on."""

import functools
import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from snapfind_services.runtime import metrics
from snapfind_services.runtime.periodic import repeating

Check = Callable[[], object]  # raises if its subject is down

_log = logging.getLogger(__name__)


class Readiness:
    """Ready while the `vital` checks pass. The others only make some answers fail or degraded."""

    def __init__(self, component: str, checks: Mapping[str, Check], vital: Collection[str]) -> None:
        self._component, self._checks, self._vital = component, checks, vital
        self.up = dict.fromkeys(checks, True)

    @property
    def ready(self) -> bool:
        return all(self.up[name] for name in self._vital)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Each check has its own thread, so that one that hangs hides nothing about the others."""
        with ExitStack() as stack:
            for name in self._checks:
                self._check(name)
                stack.enter_context(repeating(name, functools.partial(self._check, name)))
            yield

    def _check(self, name: str) -> None:
        try:
            self._checks[name]()
        except Exception as error:
            if self.up[name]:
                _log.warning("%s is down: %s", name, error)
            self.up[name] = False
        else:
            if not self.up[name]:
                _log.warning("%s is up", name)
            self.up[name] = True
        metrics.DEPENDENCY_UP.labels(self._component, name).set(self.up[name])
