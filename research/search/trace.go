package search

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"

	"dossier/research"
	"dossier/research/provider"
)

// startSpan traces one provider's part in a search or, with no name, the whole
// search. Neither the query nor an error's words go into the span.
func startSpan(ctx context.Context, name string) (_ context.Context, end func(results int, err error)) {
	ctx, span := otel.Tracer("dossier/research/search").Start(ctx, "search")
	if name != "" {
		span.SetName("retrieval " + name)
		span.SetAttributes(attribute.String("gen_ai.operation.name", "retrieval"), attribute.String("gen_ai.data_source.id", name))
	}
	return ctx, func(results int, err error) {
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
}
