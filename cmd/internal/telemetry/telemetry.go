// Package telemetry sends the engine's spans to an OTLP receiver and turns
// them into Prometheus metrics, so that the code is instrumented only once.
package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// flushTime bounds how long a receiver that is down can delay the exit.
const flushTime = 3 * time.Second

// Start installs the global tracer provider, unless nobody wants the spans: no
// OTEL_EXPORTER_OTLP_* variable names a receiver, and metrics is nil.
// stop sends the spans that are left.
func Start(ctx context.Context, version string, metrics *Metrics, log *slog.Logger) (stop func(), err error) {
	var options []sdktrace.TracerProviderOption
	if metrics != nil {
		options = append(options, sdktrace.WithSpanProcessor(metrics))
	}
	if cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")) != "" {
		exporter, err := otlptracehttp.New(ctx)
		if err != nil {
			return nil, err
		}
		options = append(options, sdktrace.WithBatcher(exporter))
	}
	if len(options) == 0 {
		return func() {}, nil
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "dossier"), attribute.String("service.version", version)),
		resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	// Every span is kept, whatever OTEL_TRACES_SAMPLER says, or the metrics would undercount.
	provider := sdktrace.NewTracerProvider(append(options, sdktrace.WithResource(service), sdktrace.WithSampler(sdktrace.AlwaysSample()))...)
	otel.SetTracerProvider(provider)
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Error("cannot export traces", "error", err) }))
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), flushTime)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}
