package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/source/sourcetest"
)

// BenchmarkRun times whole runs against a simulated model and web, and draws each one's stages from its trace.
func BenchmarkRun(b *testing.B) {
	for _, request := range []research.Request{
		{Topic: sourcetest.Topic, Depth: research.Quick}, {Topic: sourcetest.Topic, Depth: research.Standard},
		{Topic: sourcetest.Topic, Depth: research.Deep}, {Topic: sourcetest.Question, Kind: research.KindAsk},
	} {
		b.Run(string(request.Kind)+string(request.Depth), func(b *testing.B) {
			var (
				run   research.Run
				trace *tracetest.SpanRecorder
			)
			for request.AutoApprove = true; b.Loop(); {
				trace = tracetest.NewSpanRecorder()
				otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(trace)))
				w := newWorld(b)
				w.model.SetLatency(1)
				w.web.SetLatency(800*time.Millisecond, 400*time.Millisecond)
				run = w.drive(w.start(request))
			}
			b.ReportMetric(float64(run.Usage.Tokens()), "tokens")
			b.ReportMetric(float64(evidence.Words(prose(run.Report.Claims()))), "words")
			fmt.Print(timeline(run.Created, trace.Ended())) // b.Log would cut it short
		})
	}
}

// timeline has a row for each stage, and a mark for each quarter second in which it was at work.
func timeline(start time.Time, spans []sdktrace.ReadOnlySpan) string {
	const tick = time.Second / 4
	slices.SortFunc(spans, func(a, b sdktrace.ReadOnlySpan) int { return a.StartTime().Compare(b.StartTime()) })
	var stages []string
	rows := map[string][]byte{}
	for _, span := range spans {
		stage := span.Name()
		if span.InstrumentationScope().Name != "dossier/research" || stage == "run" {
			continue
		}
		if !slices.Contains(stages, stage) {
			stages = append(stages, stage)
		}
		for at := int(span.StartTime().Sub(start) / tick); at <= int(span.EndTime().Sub(start)/tick); at++ {
			rows[stage] = append(rows[stage], strings.Repeat(" ", max(at+1-len(rows[stage]), 0))...)
			rows[stage][at] = '#'
		}
	}
	var drawing strings.Builder
	for _, stage := range stages {
		fmt.Fprintf(&drawing, "%-12s %s\n", stage, rows[stage])
	}
	return drawing.String()
}

// BenchmarkExchange times what people ask for under a standard report, against the same simulation.
func BenchmarkExchange(b *testing.B) {
	for _, message := range []struct{ name, text string }{
		{"question", "What does construction make up of the lifetime bill?"}, {"doubt", "Where does the 62% come from?"},
		{"shorter", "make part 2 shorter"}, {"add", "add a section on fish"}, {"refresh", ""},
	} {
		b.Run(message.name, func(b *testing.B) {
			event := research.Event{Kind: research.EventMessage, Text: message.text, Addressed: true}
			if message.text == "" {
				event.Kind = research.EventRefresh
			}
			w := newWorld(b)
			run := w.report(research.Standard)
			w.model.SetLatency(1)
			w.web.SetLatency(800*time.Millisecond, 400*time.Millisecond)
			var exchange research.Exchange
			for b.Loop() {
				_, exchange = w.exchange(run.ID, event)
			}
			b.ReportMetric(float64(exchange.Usage.Tokens()), "tokens")
		})
	}
}
