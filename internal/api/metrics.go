package api

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gridstake/internal/api/problem"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/share"
)

// Metrics are what /metrics shows. Operators rely on their names, so none is ever renamed.
type Metrics struct {
	registry *prometheus.Registry
	factory  promauto.Factory

	requests               *prometheus.CounterVec
	latency                *prometheus.HistogramVec
	commitSize, commitTime prometheus.Histogram

	refusals, releases, gaveWay              *prometheus.CounterVec
	granted, repeated, refused, shed, failed prometheus.Counter
}

// NewMetrics returns the metrics for one server.
func NewMetrics() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.factory = promauto.With(m.registry)
	seconds := []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10}
	names := []string{"method", "route", "status"}

	m.requests = m.factory.NewCounterVec(prometheus.CounterOpts{
		Name: "gridstake_http_requests_total", Help: "Requests that were answered."}, names)
	m.latency = m.factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "gridstake_http_request_duration_seconds", Help: "Time from a request's header to the end of its reply.", Buckets: seconds}, names)
	m.commitSize = m.factory.NewHistogram(prometheus.HistogramOpts{
		Name: "gridstake_batch_size", Help: "Changes that were decided and committed together.", Buckets: prometheus.ExponentialBuckets(1, 2, 13)})
	m.commitTime = m.factory.NewHistogram(prometheus.HistogramOpts{
		Name: "gridstake_commit_duration_seconds", Help: "Time to lock the journal, decide changes and make them durable.", Buckets: seconds})

	stakes := m.factory.NewCounterVec(prometheus.CounterOpts{Name: "gridstake_claims_total", Help: "Stakes, by outcome."}, []string{"outcome"})
	m.granted, m.repeated = stakes.WithLabelValues("granted"), stakes.WithLabelValues("repeated")
	m.refused, m.shed, m.failed = stakes.WithLabelValues("refused"), stakes.WithLabelValues("shed"), stakes.WithLabelValues("failed")

	// Every series starts at 0, or Prometheus would miss the burst that gives it its first value.
	m.refusals = m.factory.NewCounterVec(prometheus.CounterOpts{
		Name: "gridstake_refusals_total", Help: "Requests, and single stakes of a batch, that were refused, by the problem's code."}, []string{"code"})
	for _, kind := range problem.Kinds {
		m.refusals.WithLabelValues(kind.Code)
	}
	m.releases = m.factory.NewCounterVec(prometheus.CounterOpts{
		Name: "gridstake_releases_total", Help: "Claims that this server released, by reason."}, []string{"reason"})
	for _, reason := range []land.Reason{plainRelease, land.Expired, land.Transferred, land.Resized} {
		m.releases.WithLabelValues(string(reason))
	}
	m.gaveWay = m.factory.NewCounterVec(prometheus.CounterOpts{
		Name: "gridstake_gave_way_total", Help: "Requests that gave way to other work, by their kind and by how."}, []string{"work", "how"})
	m.gaveWay.WithLabelValues(string(changeWork), string(share.Waited))
	for _, work := range works {
		for _, way := range []share.Way{share.Waited, share.Refused, share.Stopped} {
			m.gaveWay.WithLabelValues(string(work), string(way))
		}
	}
	return m
}

// watch adds the gauges, which read a server at each scrape.
func (m *Metrics) watch(s *Server) {
	gauge := func(name, help string, value func() int64) {
		m.factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	gauge("gridstake_live_claims", "Claims that are granted and not released.", func() int64 { return int64(s.registry.Stats().Live) })
	gauge("gridstake_live_holds", "Live claims that will expire unless they are confirmed.", func() int64 { return int64(s.registry.Stats().Holds) })
	gauge("gridstake_max_claims", "The most claims that may be live, as --max-claims sets it.", func() int64 { return int64(s.registry.Stats().MaxClaims) })
	gauge("gridstake_queue_depth", "Changes that wait for the sequencer.", func() int64 { return int64(s.registry.Stats().Pending) })
	gauge("gridstake_journal_position", "The last event that this server has applied.", func() int64 { return int64(s.registry.Stats().Position) })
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

// changeWork is no job: the registry itself has a change give way.
const changeWork work = "change"

// ObserveGiveWay is a claims.Config.OnGiveWay.
func (m *Metrics) ObserveGiveWay() { m.countGaveWay(changeWork, share.Waited) }

func (m *Metrics) countGaveWay(work work, way share.Way) {
	m.gaveWay.WithLabelValues(string(work), string(way)).Inc()
}

func (m *Metrics) countRefusal(p *problem.Error) { m.refusals.WithLabelValues(p.Code).Inc() }

// countStakes counts the outcomes of n stakes, or the error that they all got instead.
func (m *Metrics) countStakes(n int, outcomes []claims.Outcome, err error) {
	switch {
	case errors.Is(err, claims.ErrUnavailable):
		m.failed.Add(float64(n))
	case err != nil:
		m.shed.Add(float64(n))
	}
	for i := range outcomes {
		o := &outcomes[i]
		switch {
		case errors.Is(o.Refusal, claims.ErrOverloaded):
			m.shed.Inc()
		case o.Refusal != nil:
			m.refused.Inc()
		case o.Repeated:
			m.repeated.Inc()
		default:
			m.granted.Inc()
		}
	}
}

// instrument is the outermost middleware, so it counts every reply, whoever sends it.
func (m *Metrics) instrument(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w, recorded := record(w)
		started := time.Now()
		defer func() {
			labels := []string{methodOf(r), routeOf(r), strconv.Itoa(recorded.finalStatus())}
			m.requests.WithLabelValues(labels...).Inc()
			m.latency.WithLabelValues(labels...).Observe(time.Since(started).Seconds())
		}()
		next.ServeHTTP(w, r)
	})
}

// methodOf and routeOf keep labels few, whatever clients send.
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
