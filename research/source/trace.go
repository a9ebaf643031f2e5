package source

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"dossier/research"
	"dossier/research/provider"
)

func tracer() trace.Tracer { return otel.Tracer("dossier/research/source") }

// providerSpan traces one provider's part in a search.
func providerSpan(ctx context.Context, name string) (context.Context, trace.Span) {
	return tracer().Start(ctx, "retrieval "+name, trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "retrieval"), attribute.String("gen_ai.data_source.id", name)))
}

// endSpan records a failure by its cause alone: an error's words may hold the query.
func endSpan(span trace.Span, results int, err error) {
	span.SetAttributes(attribute.Int("dossier.search.results", results))
	if errors.Is(err, provider.ErrRationed) {
		span.SetAttributes(attribute.Bool("dossier.search.rationed", true))
	} else if err != nil && !errors.Is(err, context.Canceled) {
		cause := string(research.ProblemOf(err).Cause)
		span.SetAttributes(attribute.String("error.type", cause))
		span.SetStatus(codes.Error, cause)
	}
	span.End()
}
