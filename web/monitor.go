package web

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/vennkit/venn"
)

// probeTimeout bounds the backend calls of /readyz and /metrics.
const probeTimeout = 2 * time.Second

type requestKind struct {
	method, route string
	status        int
}

// requestTimes keeps the histogram of each kind of request at hand, which spares hashing its labels.
type requestTimes struct {
	all    *prometheus.HistogramVec
	byKind sync.Map
}

func (t *requestTimes) of(kind requestKind) prometheus.Observer {
	observer, found := t.byKind.Load(kind)
	if !found {
		observer, _ = t.byKind.LoadOrStore(kind, t.all.WithLabelValues(kind.method, kind.route, strconv.Itoa(kind.status)))
	}
	return observer.(prometheus.Observer)
}

// monitorRoutes come before observe and admit are in use, so that they answer under overload and are not counted.
func (s *Server) monitorRoutes() {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), backendCollector{s.app})
	metrics := promauto.With(registry)
	s.times.all = metrics.NewHistogramVec(prometheus.HistogramOpts{
		Name: "venn_http_request_duration_seconds", Help: "Time to answer HTTP requests.",
		Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .1, .25, 1, 5, 30},
	}, []string{"method", "route", "status"})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "venn_http_requests_in_flight", Help: "HTTP requests being answered."},
		func() float64 { return float64(s.inFlight.Load()) })
	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "venn_build_info", Help: "The version that is running.", ConstLabels: prometheus.Labels{"version": venn.Version},
	}).Set(1)

	probes := []string{http.MethodGet, http.MethodHead}
	s.router.Match(probes, "/healthz", func(c *gin.Context) { c.String(http.StatusOK, "ok\n") })
	s.router.Match(probes, "/readyz", s.ready)
	s.router.GET("/metrics", s.requireToken, gin.WrapH(promhttp.HandlerFor(registry, promhttp.HandlerOpts{})))
}

func (s *Server) ready(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), probeTimeout)
	defer cancel()
	if err := s.app.Ping(ctx); err != nil {
		// This route takes no token, so the cause goes only to the log.
		s.logger.Warn("not ready", "error", err)
		refuse(c, http.StatusServiceUnavailable, "the backend is not ready")
		return
	}
	c.String(http.StatusOK, "ok\n")
}

// observe times and logs a request by its route's pattern: paths and queries hold users' data.
func (s *Server) observe(c *gin.Context) {
	start := time.Now()
	c.Next()
	took := time.Since(start)
	kind := requestKind{c.Request.Method, c.FullPath(), c.Writer.Status()}
	if kind.route == "" {
		kind.method, kind.route = "other", "other"
	}
	s.times.of(kind).Observe(took.Seconds())
	if ctx := c.Request.Context(); s.logger.Enabled(ctx, slog.LevelDebug) {
		s.logger.DebugContext(ctx, "request", "method", kind.method, "route", kind.route, "status", kind.status,
			"seconds", took.Seconds(), "client", c.ClientIP())
	}
}

var (
	backendUp     = prometheus.NewDesc("venn_backend_up", "Whether the backend answers.", nil, nil)
	backendMemory = prometheus.NewDesc("venn_backend_memory_bytes", "Memory in use on the backend's primaries.", nil, nil)
	storedUsers   = prometheus.NewDesc("venn_users", "Users in the store.", nil, nil)
	unfinished    = prometheus.NewDesc("venn_unfinished_operations", "Deletes, merges and renames that are running or waiting to be resumed.", nil, nil)
)

// backendCollector reads the backend at each scrape.
type backendCollector struct{ app *venn.App }

func (backendCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{backendUp, backendMemory, storedUsers, unfinished} {
		out <- desc
	}
}

func (b backendCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int64) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value))
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	status, err := b.app.Status(ctx)
	if err != nil {
		gauge(backendUp, 0)
		return
	}
	gauge(backendUp, 1)
	gauge(backendMemory, status.MemoryBytes)
	gauge(storedUsers, status.Users)
	gauge(unfinished, status.Unfinished)
}
