package grid

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/investigate"
	"dossier/research/language"
	"dossier/research/stage"
)

// mostClaims is as many searches as a person will read before approving them.
const mostClaims = 30

// extracting asks for the claims of a document.
type extracting struct {
	stage.Brief
	stage.Excerpts
	Most int
}

type claimsReply struct {
	Claims []struct {
		Text  string `json:"text"`
		Query string `json:"query"`
	} `json:"claims"`
}

var claimsTask = stage.Task[extracting, claimsReply]{
	Name: "claims", Writer: true,
	Room:  func(e extracting) int { return stage.RoomFor(e.Language, 30*min(e.Most, 3*len(e.Rank))) },
	Items: func(e extracting) int { return len(e.Rank) },
	Keep: func(e extracting, n int) extracting {
		e.Excerpts = e.Best(n)
		e.Most = min(e.Most, 3*n)
		return e
	},
}

// An assertion is a claim of the document, and what came of checking it.
type assertion struct {
	text, query string
	ruling      research.Ruling
	quotes      []check.Quote
	said        check.Claim        // the words of a quote that decide it
	passages    []evidence.Passage // that the quotes are from
}

// CheckDocuments holds the claims of the run's attached files against other sources, and makes a table of verdicts.
// The files are private, so a search for one of their claims goes out only once the requester has approved it.
// It reads as many bytes of the files as length says.
func (r Researcher) CheckDocuments(ctx context.Context, length int) (research.Outcome, error) {
	ctx = research.Spending(ctx, research.ForDrafts)
	files, err := r.Sources.Files(ctx)
	if err != nil {
		return research.Outcome{}, err
	}
	r.Kit.Gaps.Add(files.Gaps...)
	if len(files.Passages) == 0 {
		gap := lo.FirstOrEmpty(files.Gaps)
		return research.Outcome{}, &research.Problem{Cause: research.CauseUnreadable, Subject: gap.Subject, Detail: gap.Detail}
	}
	assertions, err := r.assertionsIn(ctx, files.Passages, length)
	if err != nil {
		return research.Outcome{}, err
	}
	public, err := r.searchApproved(ctx, lo.Map(assertions, func(a assertion, _ int) string { return a.query }))
	if err != nil {
		return research.Outcome{}, err
	}
	// A document is no evidence for itself, and nor is a copy of it in a folder.
	own := lo.KeyBy(files.Passages, func(p evidence.Passage) string { return p.Text })
	others := func(passages []evidence.Passage) []evidence.Passage {
		return lo.Reject(passages, func(p evidence.Passage, _ int) bool { return lo.HasKey(own, p.Text) })
	}
	pool := evidence.NewPool(others(public.Passages)...)
	assertions, err = stage.Each(assertions, func(_ int, a assertion) (assertion, error) {
		search := gather.Search{Queries: []string{a.query}, Focus: a.text, Limit: 3 * investigate.RulePassages, Around: true}
		private, err := r.Sources.Private().Search(ctx, search)
		if err == nil {
			r.Kit.Gaps.Add(private.Gaps...)
			a, err = r.rule(ctx, a, pool.With(others(private.Passages)...), others(slices.Concat(public.Around, private.Around)))
		}
		if stage.IsSoft(err) {
			r.Kit.Gaps.Add(research.Gap{Kind: research.GapRow, Subject: a.text})
		}
		return a, r.Kit.Gaps.IgnoreSoft(err)
	})
	if err != nil {
		return research.Outcome{}, err
	}
	cited := evidence.Distinct(lo.FlatMap(assertions, func(a assertion, _ int) []evidence.Passage { return a.passages }))
	report := verdicts(files.Passages[0].Source.Title, assertions, r.Brief.Language)
	report.Sources = report.Sources.With(check.Cited(report.Claims(), cited))
	report.Gaps = r.Kit.Gaps.List()
	return research.Outcome{Report: &report, Memory: research.Memory{Passages: cited}}, nil
}

// assertionsIn lists a document's checkable claims. One with a figure that the document lacks is not the document's.
func (r Researcher) assertionsIn(ctx context.Context, document []evidence.Passage, length int) (assertions []assertion, err error) {
	shown := evidence.Fitting(document, length)
	task := extracting{Brief: r.Brief, Excerpts: stage.Arrange(shown), Most: mostClaims}
	reply, err := claimsTask.Ask(ctx, r.Kit, task)
	if err != nil {
		return nil, err
	}
	grounds := check.NewGrounds(task.Passages, "")
	for _, c := range lo.Take(reply.Claims, mostClaims) {
		claim, flaw := grounds.Ground(check.ParseCell(c.Text, task.Passages), "")
		if claim.Text != "" && flaw.Fault == check.Sound {
			query := cmp.Or(check.Plain(c.Query), claim.Text)
			assertions = append(assertions, assertion{text: claim.Text, query: query, ruling: research.Unsupported})
		}
	}
	name := document[0].Source.Title
	if len(assertions) == 0 {
		return nil, &research.Problem{Cause: research.CauseNoClaims, Subject: name}
	}
	if len(shown) < len(document) || len(reply.Claims) >= mostClaims {
		r.Kit.Gaps.Add(research.Gap{Kind: research.GapClaims, Subject: name})
	}
	return lo.UniqBy(assertions, func(a assertion) string { return a.text }), nil
}

// searchApproved asks the requester's leave for queries that were written from private text, and returns what those find that may go out.
func (r Researcher) searchApproved(ctx context.Context, queries []string) (research.Results, error) {
	if !r.Sources.Mixed() || len(queries) == 0 {
		return research.Results{}, nil
	}
	allowed, err := r.Sources.Allow(ctx, queries)
	if err != nil {
		return research.Results{}, err
	}
	if len(allowed) == 0 {
		r.Kit.Gaps.Add(research.Gap{Kind: research.GapUnapproved})
	}
	found, err := r.Sources.Found(ctx)
	r.Kit.Gaps.Add(found.Gaps...)
	return found, err
}

// rule holds a claim against the passages that match it best. If those settle nothing it reads more, and the ones beside them,
// since the sentence with the true figure often has neither the claim's words nor the query's.
func (r Researcher) rule(ctx context.Context, a assertion, found *evidence.Pool, around []evidence.Passage) (assertion, error) {
	// The claim's own words find what agrees with it, and the query's what it should have said.
	byClaim := evidence.PassagesOf(found.Search(a.text, 3*investigate.RulePassages))
	byQuery := evidence.PassagesOf(found.Search(a.query, 3*investigate.RulePassages))
	ranked := evidence.Distinct(lo.Interleave(byClaim, byQuery))
	doubt := investigate.Doubt{Brief: r.Brief, Claim: a.text, Passages: lo.Take(ranked, investigate.RulePassages)}
	decision, err := investigate.Decide(ctx, r.Kit, doubt)
	if err == nil && decision.Ruling == research.Unsupported {
		pages := found.With(around...)
		beside := lo.FlatMap(doubt.Passages, func(p evidence.Passage, _ int) []evidence.Passage { return append(pages.Around(p), p) })
		wider := lo.Take(evidence.Distinct(lo.Interleave(beside, ranked)), 4*investigate.RulePassages)
		if len(evidence.Except(wider, doubt.Passages)) > 0 {
			doubt.Passages = wider
			decision, err = investigate.Decide(ctx, r.Kit, doubt)
		}
	}
	if err != nil || decision.Ruling == research.Unsupported {
		return a, err
	}
	truth := cmp.Or(decision.Correction.Text, a.text)
	a.ruling = decision.Ruling
	a.passages = decision.Passages
	a.quotes = check.QuotesFor(truth, a.passages)
	a.said = keyQuote(a.quotes, truth)
	return a, nil
}

// keyQuote returns the quote that has the most of a text's words, as a cell.
func keyQuote(quotes []check.Quote, text string) check.Claim {
	key := lo.MaxBy(quotes, func(a, b check.Quote) bool { return evidence.Coverage(text, a.Text) > evidence.Coverage(text, b.Text) })
	return check.Claim{Kind: check.Fact, Text: strings.Join(strings.Fields(abridged(key.Text, text)), " "), Quotes: []check.Quote{key}}
}

// abridged leaves out of a long quote the sentences that share no word with a text beyond those that the rest have.
// The nearest sentence alone would not do, since the one that decides ("Default five seconds.") often shares the least.
func abridged(quote, text string) string {
	const shortEnough = 40 // words
	all := evidence.Coverage(text, quote)
	if evidence.Words(quote) <= shortEnough || language.Differ(text, quote) {
		return quote
	}
	sentences := evidence.Sentences(quote)
	farthestFirst := slices.SortedStableFunc(slices.Values(lo.Range(len(sentences))), func(i, j int) int {
		return cmp.Compare(evidence.Coverage(text, sentences[i]), evidence.Coverage(text, sentences[j]))
	})
	for _, i := range farthestFirst[:len(sentences)-1] {
		without := slices.Replace(slices.Clone(sentences), i, i+1, "…")
		if evidence.Coverage(text, strings.Join(without, " ")) == all {
			sentences = without
		}
	}
	return strings.Trim(strings.Join(slices.Compact(sentences), " "), "… ")
}
