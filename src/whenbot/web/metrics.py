"""Figures for Prometheus. They are read from rows, so every process gives the same, and a restart resets none."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import product

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from whenbot.schedules.readings import Readings, readings
from whenbot.schedules.trends import spent_in
from whenbot.store.counting import BUCKETS, Measure
from whenbot.store.states import Kind, Outcome
from whenbot.web.site import Caller

router = APIRouter()
# From 10 ms to nearly three hours.
_BOUNDS = [one for one in BUCKETS if str(one).rstrip("0") in ("1", "3") and one <= 10**7]


@router.get("/metrics", include_in_schema=False)
async def metrics(visit: Caller) -> Response:
    read = await readings(visit.site.database, visit.actor, visit.now)
    platforms = sorted({*visit.site.adapters, *read.platforms})
    return Response(generate_latest(_Rows(read, platforms, visit.now)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass(frozen=True)
class _Rows(Collector):
    read: Readings
    platforms: list[str]
    now: datetime

    def collect(self) -> Iterator[Metric]:
        yield self._runs()
        yield self._lateness()
        yield from self._outbox()
        yield from self._models()

    def _runs(self) -> Metric:
        runs = CounterMetricFamily("whenbot_runs", "Runs that have ended.", labels=["platform", "kind", "outcome"])
        # Zeros too, since Prometheus sees no increase in a series' first sample.
        for labels in product(self.platforms, Kind, Outcome):
            runs.add_metric(labels, self.read.counts[" ".join([Measure.RUNS, *labels])])
        return runs

    def _lateness(self) -> Metric:
        about = "From a run's slot to its start, or for a message to its first receipt."
        lateness = HistogramMetricFamily("whenbot_lateness_seconds", about, labels=["platform", "kind"])
        for labels in product(self.platforms, Kind):
            each = {one: self.read.counts[" ".join([Measure.LATE, *labels, str(one)])] for one in BUCKETS}
            buckets = [(str(top / 1000), sum(each[one] for one in each if one <= top)) for top in _BOUNDS]
            seconds = self.read.counts[" ".join([Measure.LATENESS, *labels])] / 1e6
            lateness.add_metric(labels, [*buckets, ("+Inf", sum(each.values()))], seconds)
        return lateness

    def _outbox(self) -> Iterator[Metric]:
        depth = GaugeMetricFamily("whenbot_outbox_depth", "Posts that are due and not yet sent.", labels=["platform"])
        about = "How long ago the oldest of those was due."
        wait = GaugeMetricFamily("whenbot_outbox_oldest_wait_seconds", about, labels=["platform"])
        for platform in self.platforms:
            posts, oldest = self.read.outbox.get(platform, (0, self.now))
            depth.add_metric([platform], posts)
            wait.add_metric([platform], (self.now - oldest).total_seconds())
        yield from (depth, wait)

    def _models(self) -> Iterator[Metric]:
        counts, spent = self.read.counts, spent_in(self.read.counts)
        for name, about, value in (
            ("spend_dollars", "Spent on models, with conversations.", spent.dollars),
            ("input_tokens", "Tokens sent to models.", spent.input_tokens),
            ("output_tokens", "Tokens that models wrote.", spent.output_tokens),
            ("turns", "Runs that asked a model.", counts[Measure.TURNS]),
            ("turns_saved", "Slots at which a gate spared a model turn.", counts[Measure.SAVED]),
        ):
            yield CounterMetricFamily(f"whenbot_{name}", about, value)
