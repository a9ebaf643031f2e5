package telemetry

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// runSpan lasts for as long as a worker owns a run.
const runSpan = "run"

// Metrics is a span processor that counts and times what the spans describe.
// Its labels come from the settings and the code, never from a run.
type Metrics struct {
	registry               *prometheus.Registry
	runs                   prometheus.Gauge
	steps, calls, searches *prometheus.HistogramVec
	tokens                 *prometheus.CounterVec
}

// NewMetrics returns metrics that include those of the process.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	seconds := func(name, help, label string) *prometheus.HistogramVec {
		options := prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.125, 2, 11)}
		return factory.NewHistogramVec(options, []string{label, "outcome"})
	}
	runs := prometheus.GaugeOpts{Name: "dossier_runs_owned", Help: "Runs that this process is working on, showing or queueing."}
	tokens := prometheus.CounterOpts{Name: "dossier_tokens_total", Help: "Tokens that the model server reported."}
	return &Metrics{
		registry: registry,
		runs:     factory.NewGauge(runs),
		steps:    seconds("dossier_step_seconds", "Stored steps of the pipeline.", "stage"),
		calls:    seconds("dossier_model_call_seconds", "Calls to a model, with their retries.", "model"),
		searches: seconds("dossier_search_seconds", "Searches, with the reading of their pages.", "providers"),
		tokens:   factory.NewCounterVec(tokens, []string{"model", "type"}),
	}
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Watch adds a gauge that is 1 while a condition holds.
func (m *Metrics) Watch(name, help string, holds func() bool) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
		if holds() {
			return 1
		}
		return 0
	})
}

// OnStart counts a run in.
func (m *Metrics) OnStart(_ context.Context, span sdktrace.ReadWriteSpan) {
	if span.Name() == runSpan {
		m.runs.Inc()
	}
}

// OnEnd records a span by the attributes that it has.
func (m *Metrics) OnEnd(span sdktrace.ReadOnlySpan) {
	attributes := attribute.NewSet(span.Attributes()...)
	get := func(key attribute.Key) attribute.Value {
		value, _ := attributes.Value(key)
		return value
	}
	outcome := "ok"
	seconds := span.EndTime().Sub(span.StartTime()).Seconds()
	if span.Status().Code == codes.Error {
		outcome = cmp.Or(get("error.type").AsString(), span.Status().Description, "error") // a research.Cause
	}
	stage := get("dossier.stage").AsString()
	model := get("gen_ai.request.model").AsString()
	providers := strings.Join(get("dossier.search.providers").AsStringSlice(), ",")
	switch {
	case span.Name() == runSpan:
		m.runs.Dec()
	case stage != "":
		m.steps.WithLabelValues(stage, outcome).Observe(seconds)
	case providers != "":
		m.searches.WithLabelValues(providers, outcome).Observe(seconds)
	case model != "":
		m.calls.WithLabelValues(model, outcome).Observe(seconds)
		m.tokens.WithLabelValues(model, "input").Add(float64(max(get("gen_ai.usage.input_tokens").AsInt64(), 0)))
		m.tokens.WithLabelValues(model, "output").Add(float64(max(get("gen_ai.usage.output_tokens").AsInt64(), 0)))
	}
}

// Shutdown does nothing, as nothing is buffered.
func (*Metrics) Shutdown(context.Context) error { return nil }

// ForceFlush does nothing either.
func (*Metrics) ForceFlush(context.Context) error { return nil }
