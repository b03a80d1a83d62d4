package api

import (
	"cmp"
	"errors"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gridstake"
	"gridstake/internal/api/problem"
	"gridstake/internal/engine/claims"
	"gridstake/internal/fair"
	"gridstake/internal/land"
)

// Metrics are what /metrics shows. Operators rely on their names, so none is ever renamed.
type Metrics struct {
	registry *prometheus.Registry
	factory  promauto.Factory

	requests               *prometheus.CounterVec
	latency                *prometheus.HistogramVec
	commitSize, commitTime prometheus.Histogram

	rejections, releases, throttled          *prometheus.CounterVec
	granted, retried, rejected, shed, failed prometheus.Counter
}

// NewMetrics returns the metrics for one server, whose binary was built from a commit.
func NewMetrics(commit string) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.factory = promauto.With(m.registry)
	m.factory.NewGauge(prometheus.GaugeOpts{
		Name: "gridstake_build_info", Help: "Always 1. Its labels say which build is running.",
		ConstLabels: prometheus.Labels{"version": gridstake.Version, "commit": commit, "go_version": runtime.Version()},
	}).Set(1)
	seconds := []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10}
	names := []string{"method", "route", "status"}

	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return m.factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}
	}

	m.requests = counters("gridstake_http_requests_total", "Requests that were answered.", names...)
	m.latency = m.factory.NewHistogramVec(histogram("gridstake_http_request_duration_seconds",
		"Time from a request's header to the end of its response.", seconds), names)
	m.commitSize = m.factory.NewHistogram(histogram("gridstake_batch_size",
		"Changes that were decided and committed together.", prometheus.ExponentialBuckets(1, 2, 13)))
	m.commitTime = m.factory.NewHistogram(histogram("gridstake_commit_duration_seconds",
		"Time to lock the journal, decide changes and make them durable.", seconds))

	stakes := counters("gridstake_claims_total", "Stakes, by outcome.", "outcome")
	m.granted, m.retried = stakes.WithLabelValues("granted"), stakes.WithLabelValues("repeated")
	m.rejected = stakes.WithLabelValues("refused")
	m.shed, m.failed = stakes.WithLabelValues("shed"), stakes.WithLabelValues("failed")

	// Every series starts at 0, or Prometheus would miss the burst that gives it its first value.
	m.rejections = counters("gridstake_refusals_total",
		"Requests, and single stakes of a batch, that were rejected, by the problem's code.", "code")
	for _, kind := range problem.Kinds {
		m.rejections.WithLabelValues(kind.Code)
	}
	m.releases = counters("gridstake_releases_total",
		"Claims that this server released, by reason.", "reason")
	for _, reason := range []land.Reason{plainRelease, land.Expired, land.Transferred, land.Resized} {
		m.releases.WithLabelValues(string(reason))
	}
	m.throttled = counters("gridstake_gave_way_total",
		"Requests that were throttled for other work, by their kind and by how.", "work", "how")
	m.throttled.WithLabelValues(string(changeJob), string(fair.Delayed))
	for _, work := range jobKinds {
		for _, how := range []fair.Throttling{fair.Delayed, fair.Rejected, fair.Evicted} {
			m.throttled.WithLabelValues(string(work), string(how))
		}
	}
	return m
}

// watch adds the gauges, which read a server at each scrape.
func (m *Metrics) watch(s *Server) {
	gauge := func(name, help string, value func() int64) {
		m.factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	stat := func(name, help string, value func(claims.Stats) int64) {
		gauge(name, help, func() int64 { return value(s.registry.Stats()) })
	}
	stat("gridstake_live_claims", "Claims that are granted and not released.",
		func(s claims.Stats) int64 { return int64(s.Live) })
	stat("gridstake_live_holds", "Live claims that will expire unless they are confirmed.",
		func(s claims.Stats) int64 { return int64(s.Holds) })
	stat("gridstake_max_claims", "The most claims that may be live, as --max-claims sets it.",
		func(s claims.Stats) int64 { return int64(s.MaxClaims) })
	stat("gridstake_claims_memory_bytes", "The memory that the live claims take, by estimate.",
		func(s claims.Stats) int64 { return s.Bytes })
	stat("gridstake_max_claims_memory_bytes", "The memory that live claims may take, before stakes get 507.",
		func(s claims.Stats) int64 { return s.MaxBytes })
	stat("gridstake_queue_depth", "Changes that wait for the sequencer.",
		func(s claims.Stats) int64 { return int64(s.Pending) })
	stat("gridstake_journal_position", "The last event that this server has applied.",
		func(s claims.Stats) int64 { return int64(s.Position) })
	gauge("gridstake_open_feeds", "Clients that follow /claims/events.", func() int64 { return int64(s.feeds.Len()) })
	gauge("gridstake_feed_lag_events", "Events that the feed which is furthest behind has yet to get past.", s.feeds.Lag)
	gauge("gridstake_ready", "1 while /readyz passes, else 0.", func() int64 {
		if s.ready() != nil {
			return 0
		}
		return 1
	})
}

func (m *Metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// ObserveCommit is a claims.Config.OnCommit.
func (m *Metrics) ObserveCommit(changes int, took time.Duration) {
	m.commitSize.Observe(float64(changes))
	m.commitTime.Observe(took.Seconds())
}

// plainRelease labels a release that has no reason, since Prometheus takes an empty label for none.
const plainRelease land.Reason = "released"

// ObserveRelease is a claims.Config.OnRelease.
func (m *Metrics) ObserveRelease(reason land.Reason) {
	m.releases.WithLabelValues(string(cmp.Or(reason, plainRelease))).Inc()
}

// changeJob is no job: the registry itself defers a change.
const changeJob jobKind = "change"

// ObserveDeferral is a claims.Config.OnDefer.
func (m *Metrics) ObserveDeferral() { m.countThrottled(changeJob, fair.Delayed) }

func (m *Metrics) countThrottled(work jobKind, how fair.Throttling) {
	m.throttled.WithLabelValues(string(work), string(how)).Inc()
}

func (m *Metrics) countRejection(p *problem.Error) { m.rejections.WithLabelValues(p.Code).Inc() }

// countStakes counts the stakes among some changes: by their decisions, or by the error that they all got instead.
func (m *Metrics) countStakes(changes []claims.Change, decisions []claims.Decision, err error) {
	_, isRejected := errors.AsType[*claims.TransactionError](err)
	for i, change := range changes {
		if _, isStake := change.(*claims.Stake); !isStake {
			continue
		}
		d := claims.Decision{Rejection: err}
		if err == nil {
			d = decisions[i]
		}
		switch {
		case d.IsRetry:
			m.retried.Inc()
		case d.Rejection == nil:
			m.granted.Inc()
		case errors.Is(err, claims.ErrUnavailable):
			m.failed.Inc()
		case errors.Is(d.Rejection, claims.ErrOverloaded), err != nil && !isRejected: // by load or the rate limit
			m.shed.Inc()
		default:
			m.rejected.Inc()
		}
	}
}

func (m *Metrics) observeCall(c *call, started time.Time) {
	labels := []string{methodOf(c.r), routeOf(c.r), strconv.Itoa(c.finalStatus())}
	m.requests.WithLabelValues(labels...).Inc()
	m.latency.WithLabelValues(labels...).Observe(time.Since(started).Seconds())
}

// methodOf and routeOf keep the cardinality of labels low, whatever clients send.
func methodOf(r *http.Request) string {
	if slices.Contains(methods, r.Method) || r.Method == http.MethodOptions {
		return r.Method
	}
	return "other"
}

func routeOf(r *http.Request) string {
	patterns := chi.RouteContext(r.Context()).RoutePatterns
	if len(patterns) == 0 {
		return "unmatched"
	}
	return strings.Replace(patterns[0], idPattern, "{id}", 1)
}
