"""Prometheus metrics. They live in Redis, so any gateway reports the whole platform."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

import redis
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from heroframe.jobs import indexes
from heroframe.jobs.records import Records
from heroframe.jobs.steps import NOTIFY
from heroframe.progress import STAGES


class PlatformMetrics(Collector):
    def __init__(self, records: Records, tenants: list[str]) -> None:
        self._redis = records.redis
        self._tenants = tenants

    def collect(self) -> Iterator[Metric]:
        try:
            metrics = [*self._gauges(), *self._counters()]
        except redis.RedisError:
            metrics = []
        yield GaugeMetricFamily("heroframe_redis_up", "Whether the gateway reaches Redis.", int(bool(metrics)))
        yield from metrics

    def _gauges(self) -> Iterator[Metric]:
        depth = GaugeMetricFamily("heroframe_queue_depth", "Steps that wait for a worker.", labels=["stage"])
        for stage in (*STAGES, NOTIFY):
            depth.add_metric([stage], self._redis.zcard(indexes.ready_key(stage)))
        backlog = GaugeMetricFamily("heroframe_backlog", "Unfinished jobs.", labels=["tenant", "class"])
        for tenant in self._tenants:
            for kind in ("normal", "bulk"):
                backlog.add_metric([tenant, kind], self._redis.zcard(indexes.backlog_key(tenant, kind == "bulk")))
        yield from (depth, backlog)

    def _counters(self) -> Iterator[Metric]:
        counts: defaultdict[str, defaultdict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
        for field, value in self._redis.hgetall(indexes.COUNTERS).items():
            metric, label, part = field.decode().split("|")
            counts[metric][label][part] = int(value)
        for metric, text, labels in (
            ("jobs", "Ended jobs.", ["outcome", "reason"]),
            ("setbacks", "Attempts that must be repeated.", ["stage", "kind"]),
        ):
            counter = CounterMetricFamily(f"heroframe_{metric}", text, labels=labels)
            for label, parts in counts[metric].items():
                for part, value in parts.items():
                    counter.add_metric([label, part], value)
            yield counter
        for metric, text in (("stage", "Time in one step."), ("queue_wait", "Time that a ready step waited.")):
            histogram = HistogramMetricFamily(f"heroframe_{metric}_seconds", text, labels=["stage"])
            for stage, parts in counts[metric].items():
                totals = accumulate(parts.get(str(bound), 0) for bound in indexes.SECONDS_BUCKETS)
                buckets = list(zip(map(floatToGoString, indexes.SECONDS_BUCKETS), totals, strict=True))
                histogram.add_metric([stage], buckets, parts["microseconds"] / 1e6)
            yield histogram
