package llm

import (
	"cmp"
	"context"
	"slices"

	openai "github.com/sashabaranov/go-openai"
	"go.opentelemetry.io/otel/attribute"

	"dossier/research"
	"dossier/research/evidence"
)

const (
	// embeddingBatch is within what every server takes at once.
	embeddingBatch = 96
	// embeddedLength, in characters, holds any passage.
	embeddedLength = 2000
)

// EmbeddingModel returns the name of the model that Embed uses, or "" if there is none.
func (c *Client) EmbeddingModel() string { return c.embeddingModel }

// Embed returns a vector for each text. The run pays in dollars, but not from
// its cap on tokens, which is sized for models that cost a hundred times more.
func (c *Client) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	for batch := range slices.Chunk(texts, embeddingBatch) {
		more, err := c.embed(ctx, batch, embeddedLength)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

func (c *Client) embed(ctx context.Context, texts []string, length int) ([][]float32, error) {
	input := make([]string, len(texts))
	tokens := 0
	for i, text := range texts {
		input[i] = cmp.Or(clip(text, length), " ") // an empty one is refused
		tokens += evidence.EstimateTokens(input[i])
	}
	cost := func(tokens int) research.Usage {
		return research.Usage{USD: float64(tokens) * listPrice(c.embeddingModel).In / 1e6}
	}
	settle, err := research.AccountOf(ctx).Reserve(ctx, cost(tokens))
	if err != nil {
		return nil, err
	}
	ctx, span := c.startSpan(ctx, "embeddings", c.embeddingModel)
	defer span.End()
	request := openai.EmbeddingRequestStrings{Model: openai.EmbeddingModel(c.embeddingModel), Input: input}
	resp, err := c.embeddings.CreateEmbeddings(ctx, request)
	settle(cost(resp.Usage.PromptTokens))
	if r, refused := refusalOf(err); refused && r.kind() == tooLarge && length > shortestLine {
		return c.embed(ctx, texts, length/2) // small models read only a few hundred tokens
	}
	if err != nil {
		err = c.explain(ctx, err, c.embeddingModel)
		failSpan(span, err)
		return nil, err
	}
	span.SetAttributes(attribute.Int("gen_ai.usage.input_tokens", resp.Usage.PromptTokens))

	slices.SortStableFunc(resp.Data, func(a, b openai.Embedding) int { return a.Index - b.Index })
	var vectors [][]float32
	for _, e := range resp.Data {
		if len(e.Embedding) > 0 && len(e.Embedding) == len(resp.Data[0].Embedding) {
			vectors = append(vectors, e.Embedding)
		}
	}
	if len(vectors) != len(texts) {
		return nil, badReply(c.embeddingModel, "it did not give one vector for each text")
	}
	return vectors, nil
}
