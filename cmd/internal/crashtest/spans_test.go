package crashtest

import (
	"context"
	"os"
	"testing"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
)

func TestMain(m *testing.M) {
	otel.SetTracerProvider(trace.NewTracerProvider(trace.WithSpanProcessor(stepSpans{trace.NewSimpleSpanProcessor(tracetest.NewNoopExporter())})))
	os.Exit(m.Run())
}

// lifeKey is where a worker's context holds its life.
type lifeKey struct{}

// stepSpans tells a life of each step that its worker starts to pay for. The store cannot:
// the doubles give the same result again, and the engine skips a write that changes nothing.
type stepSpans struct{ trace.SpanProcessor }

func (stepSpans) OnStart(parent context.Context, span trace.ReadWriteSpan) {
	l, ok := parent.Value(lifeKey{}).(*life)
	if !ok {
		return
	}
	for _, attribute := range span.Attributes() {
		if attribute.Key == "dossier.step" {
			l.mu.Lock()
			l.begun = append(l.begun, attribute.Value.AsString())
			l.mu.Unlock()
		}
	}
}
