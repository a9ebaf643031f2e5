package research

import (
	"context"
	"slices"
	"strings"
	"sync"

	"dossier/research/evidence"
)

// openingPassages is how much of a given document is shown whatever the query, since
// "summarise this" shares no word with it.
const openingPassages = 3

// given holds what people handed to the run themselves: links, which are public, and attachments, which are private.
type given struct {
	links, files *evidence.Pool
	opened       *sync.Map // step key to Results, which holds a document's opening
}

func newGiven() given { return given{evidence.NewPool(), evidence.NewPool(), new(sync.Map)} }

// searchGiven searches the given documents, reading any that are new.
func (j *job) searchGiven(ctx context.Context, q Query, private bool) (Results, error) {
	openings, err := j.readGiven(ctx, private)
	hits := [][]evidence.Passage{evidence.Spread(j.given.links.Search(q.Text, 3*q.Limit), q.Limit)}
	if private {
		hits = append(hits, evidence.Spread(j.given.files.Search(q.Text, 3*q.Limit), q.Limit))
	}
	if matched := interleave(hits...); len(matched) > 0 {
		openings.Passages = matched
	}
	return openings, err
}

// readGiven returns the opening and the layout of each given document. Links come from people's words alone.
func (j *job) readGiven(ctx context.Context, private bool) (Results, error) {
	rec := j.record()
	typed := []string{rec.Request.Topic}
	for _, f := range rec.Feedback {
		typed = append(typed, f.Text)
	}
	for _, e := range rec.Exchanges {
		typed = append(typed, e.Text)
	}
	var reads []func() (Results, error)
	links := linksIn(strings.Join(typed, "\n"))
	for _, link := range links[max(len(links)-maxLinks, 0):] {
		reads = append(reads, func() (Results, error) {
			return j.open(ctx, link, link, j.given.links, func(ctx context.Context) (evidence.Document, error) {
				return j.config.Library.Read(ctx, link)
			})
		})
	}
	for _, a := range rec.Attachments {
		if private {
			reads = append(reads, func() (Results, error) { return j.openAttachment(ctx, a) })
		}
	}
	openings, err := each(reads, func(_ int, read func() (Results, error)) (Results, error) { return read() })
	return merge(openings...), err
}

func (j *job) openAttachment(ctx context.Context, a Attachment) (Results, error) {
	j.taint()
	return j.open(ctx, a.Ref, a.Name, j.given.files, func(ctx context.Context) (evidence.Document, error) {
		doc, err := j.face.Open(ctx, a)
		doc.Source.Private, doc.Source.Provider = true, attachmentProvider
		return doc, err
	})
}

// attachmentProvider is the Provider of a source that only the run's face can open.
const attachmentProvider = "attachment"

func (j *job) open(ctx context.Context, ref, name string, into *evidence.Pool, read func(context.Context) (evidence.Document, error)) (Results, error) {
	key := "given/" + evidence.Hash(ref) + "/read"
	if opening, ok := j.given.opened.Load(key); ok {
		return opening.(Results), nil
	}
	whole, err := step(ctx, j, key, func(ctx context.Context) (Results, error) {
		doc, err := read(ctx)
		if err != nil {
			return Results{Gaps: []Gap{{Kind: GapUnreadable, Subject: name, Detail: ProblemOf(err).Detail}}}, ctx.Err()
		}
		return Results{Passages: doc.Passages(), Layouts: []Layout{{doc.Source.Title, doc.Headings()}}}, nil
	})
	if err != nil {
		return Results{}, err
	}
	into.Add(whole.Passages...)
	whole.Passages = slices.Clone(first(whole.Passages, openingPassages))
	j.given.opened.Store(key, whole)
	return whole, nil
}

// conversation returns the end of the thread that a question was asked in, if it came with one.
func (j *job) conversation(ctx context.Context) (string, error) {
	const lastPassages = 4
	attachments := j.record().Attachments
	i := slices.IndexFunc(attachments, func(a Attachment) bool { return a.Conversation })
	if i < 0 {
		return "", nil
	}
	opening, err := j.openAttachment(ctx, attachments[i])
	if len(opening.Passages) == 0 {
		return "", err
	}
	thread := slices.DeleteFunc(j.given.files.All(), func(p evidence.Passage) bool { return p.Source != opening.Passages[0].Source })
	slices.SortFunc(thread, func(a, b evidence.Passage) int { return a.Position - b.Position })
	shown := distinct(append(first(thread, 1), thread[max(len(thread)-lastPassages, 0):]...))
	j.stock(shown)
	var text strings.Builder
	for _, p := range shown {
		text.WriteString(p.Text + "\n")
	}
	return text.String(), nil
}
