"""A fabric that is built and routed once, and asked many times."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._calls import Progress
from ._commands import ask
from ._inputs import Scenario, Settings, as_assignments, open_source
from ._result import Result, result_of

if TYPE_CHECKING:
    import networkx


class Cluster:
    """A scenario's fabric, with its routes. It never changes, so threads can share one.

    `threads`, `force` and `progress` hold for all its calls.

    >>> cluster = closim.Cluster("tiny")
    >>> ring = {"collective": {"op": "allreduce", "size": "1GiB"}}
    >>> healthy = cluster.run([ring])
    >>> hurt = cluster.fail(switch="spine0").run([ring])
    """

    __module__ = "closim"

    def __init__(
        self,
        scenario: Scenario,
        set: Settings = None,
        *,
        threads: int | None = None,
        force: bool = False,
        progress: Progress = True,
    ):
        self._options = threads, force, progress
        self._source = open_source(scenario, set)
        self._built: _core.Built | None = None
        self._build()

    def _ask(self, command: str, *settings: Settings) -> Result:
        source = self._source
        for each in settings:
            source = source.with_settings(as_assignments(each))
        return result_of(ask(command, [source], self._options, earlier=self._built))

    def _build(self) -> None:
        self._sized = self._ask("size")
        self._built = self._sized._require_cluster()
        # The working folder may change.
        self._source = self._source.with_paths_of(self._built)

    def size(self) -> Result:
        """Give what closim.size does."""
        return self._sized

    def run(self, jobs: Iterable[Mapping[str, Any]] | None = None, set: Settings = None) -> Result:
        """Simulate these jobs, or else the scenario's own.

        A key in `set` that changes the fabric or the network builds another cluster for this run.

        >>> closim.Cluster("tiny").run(set={"jobs.0.name": "again"})["jobs"][0]["name"]
        'again'
        """
        return self._ask("run", None if jobs is None else {"jobs": jobs}, set)

    def goodput(self, jobs: Iterable[Mapping[str, Any]] | None = None, set: Settings = None) -> Result:
        """Run these jobs, or else the scenario's own, through months of failures."""
        return self._ask("goodput", None if jobs is None else {"jobs": jobs}, set)

    def fail(self, link: int | tuple[str, str] | None = None, **keys: Any) -> Cluster:
        """Give a cluster on the same fabric, with one more fault.

        `link` is a link's number, or the names of its two ends. `keys` are those of a fault in
        a scenario, such as switch="spine7", random_links="1%", speed=0.5 or at="2s".

        >>> slowed = closim.Cluster("tiny").fail(("leaf0", "spine0"), speed=0.5)
        """
        if link is not None:
            keys["link"] = {"from": link[0], "to": link[1]} if isinstance(link, tuple) else link
        faults = len(self._sized["scenario"]["faults"])
        other = copy.copy(self)
        other._source = self._source.with_settings(as_assignments({f"faults.{faults}": keys}))
        other._build()
        return other

    def path(self, source: int, destination: int) -> list[dict[str, Any]]:
        """Give the links from one GPU to another, each with its `link`, `from` and `to`.

        GPUs count from 0, host by host. Where a message takes several paths, this is one of them.
        Raises StuckError if there is none.

        >>> [link["to"] for link in closim.Cluster("tiny").path(0, 1)]
        ['leaf0', 'host1/nic0']
        """
        links = self._sized._require_cluster().find_path(operator.index(source), operator.index(destination))
        return [{"link": link.link, "from": link.source, "to": link.destination} for link in links]

    def graph(self) -> networkx.MultiGraph:
        """Give the fabric as Result.graph does."""
        return self._sized.graph()

    def __repr__(self) -> str:
        fabric = self._sized["fabric"]
        return (
            f"<closim.Cluster {self._sized['scenario']['name']}: {fabric['gpus']:,} GPUs, "
            f"{fabric['switches']:,} switches, faults: {len(self._sized['scenario']['faults'])}>"
        )
