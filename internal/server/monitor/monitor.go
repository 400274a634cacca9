// Package monitor is what the operator of `serac serve` watches: Prometheus metrics, and the
// check behind /readyz. Every label's value is one of Serac's own words, never a user's.
//
// A stack reports to CloudWatch instead (package metric), and its functions do not link this.
//
// It may import the server's packages and all below.
package monitor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/server/identity"
	"github.com/serac-catalog/serac/internal/server/rest"
)

// storeTimeout keeps a frozen store from failing the scrape that would show it.
const storeTimeout = 2 * time.Second

// Metrics is safe for concurrent use.
type Metrics struct {
	registry   *prometheus.Registry
	requests   *prometheus.CounterVec
	latency    *prometheus.HistogramVec
	conflicts  prometheus.Counter
	failedJobs *prometheus.CounterVec
}

// New returns the metrics of one process, whose catalog has an agenda.
func New(work agenda.Agenda, log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), maintenanceLag{work, log})
	with := promauto.With(registry)
	m := &Metrics{
		registry: registry,
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "serac_requests_total", Help: "Requests to the API that have been answered.",
		}, []string{"operation", "status"}),
		latency: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "serac_request_duration_seconds", Help: "Time from a request's arrival to the end of its reply.",
			Buckets: append([]float64{.001, .0025}, append(prometheus.DefBuckets, rest.RequestBudget.Seconds())...),
		}, []string{"operation"}),
		conflicts: with.NewCounter(prometheus.CounterOpts{
			Name: "serac_commit_conflicts_total", Help: "Commits that were refused with CommitFailedException.",
		}),
		// Prometheus has its own use for the label "job".
		failedJobs: with.NewCounterVec(prometheus.CounterOpts{
			Name: "serac_maintenance_failures_total", Help: "Runs of maintenance jobs that failed in this process.",
		}, []string{"job_name"}),
	}
	// increase() misses the first failure of a series that did not begin at zero.
	for _, job := range append([]string{maintenance.PurgeJob, agenda.NoJob}, agenda.Jobs...) {
		m.failedJobs.WithLabelValues(job)
	}
	return m
}

// Observe counts a request.
func (m *Metrics) Observe(o rest.Outcome) {
	operation := cmp.Or(o.Operation, "none")
	m.requests.WithLabelValues(operation, strconv.Itoa(o.Status)).Inc()
	m.latency.WithLabelValues(operation).Observe(o.Took.Seconds())
	if refusal.ReasonOf(o.Err) == refusal.CommitFailed && !o.Unknown() {
		m.conflicts.Inc()
	}
}

// JobFailed counts a failed run.
func (m *Metrics) JobFailed(job string) { m.failedJobs.WithLabelValues(job).Inc() }

// WatchEvents adds the lag of one destination.
func (m *Metrics) WatchEvents(destination string, lag func() time.Duration) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "serac_event_lag_seconds", Help: "Age of the oldest event that this process has yet to deliver.",
		ConstLabels: prometheus.Labels{"destination": destination},
	}, func() float64 { return lag().Seconds() })
}

// maintenanceLag reads the store at each scrape, so every instance reports the same, whichever does the work.
type maintenanceLag struct {
	agenda agenda.Agenda
	log    *slog.Logger
}

var maintenanceLagDesc = prometheus.NewDesc("serac_maintenance_lag_seconds", "How long the most overdue maintenance has waited for a worker.", nil, nil)

// Describe implements prometheus.Collector.
func (maintenanceLag) Describe(out chan<- *prometheus.Desc) { out <- maintenanceLagDesc }

// Collect implements prometheus.Collector. It gives no figure rather than a false zero.
func (l maintenanceLag) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	lag, err := l.agenda.Lag(ctx, time.Now())
	if err != nil {
		l.log.WarnContext(ctx, "could not read the lag of maintenance", "error", err)
		return
	}
	out <- prometheus.MustNewConstMetric(maintenanceLagDesc, prometheus.GaugeValue, lag.Seconds())
}

// Path is where Prometheus looks by default.
const Path = "/metrics"

// maxScrapers is how many tokens are remembered.
const maxScrapers = 64

// Mount serves the metrics at Path, and leaves all else to api, as it does a request that the
// front door has refused. With tokens, a scraper must bring one. It needs no grant.
func (m *Metrics) Mount(api http.Handler, tokens *identity.Service) http.Handler {
	metrics := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
	known, _ := lru.New[[sha256.Size]byte, time.Time](maxScrapers) // It fails only for a size below 1.
	s := scrapers{tokens, known}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != Path || rest.ArrivalOf(r.Context()).Refusal != nil {
			api.ServeHTTP(w, r)
			return
		}
		switch err := s.admit(r); {
		case errors.Is(err, identity.ErrRefused):
			rest.WriteError(w, http.StatusUnauthorized, "NotAuthorizedException", "The caller is "+err.Error())
		case err != nil:
			rest.WriteError(w, http.StatusServiceUnavailable, "ServiceUnavailableException", "The token could not be checked, since the store or the identity provider did not answer")
		default:
			metrics.ServeHTTP(w, r)
		}
	})
}

type scrapers struct {
	tokens *identity.Service
	// known holds when each token that passed its last check expires, by its digest.
	known *lru.Cache[[sha256.Size]byte, time.Time]
}

// admit lets a token's last check stand while the store is down, which is when metrics are needed most.
func (s scrapers) admit(r *http.Request) error {
	if s.tokens == nil {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return fmt.Errorf("%w: the request has no bearer token", identity.ErrRefused)
	}
	ctx, cancel := context.WithTimeout(r.Context(), storeTimeout)
	defer cancel()
	digest := sha256.Sum256([]byte(token))
	bearer, err := s.tokens.Authenticate(ctx, strings.TrimSpace(token))
	if err == nil {
		s.known.Add(digest, bearer.Expires)
	}
	if errors.Is(err, identity.ErrRefused) {
		s.known.Remove(digest)
	}
	if expires, ok := s.known.Get(digest); ok && time.Now().Before(expires) {
		return nil
	}
	return err
}
