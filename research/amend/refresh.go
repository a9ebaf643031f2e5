package amend

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage"
)

// newsPassages is how many new passages one section is offered.
const newsPassages = 3

// refresh reads the report's sources again and repeats its searches.
// A model is asked only about quotes that have gone and sentences never seen.
func (a Amender) refresh(ctx context.Context) (amendment, error) {
	claims := standalone(a.Run.Report)
	var today rereading
	var found [][]evidence.Passage
	err := stage.Together(
		func() (err error) {
			today, err = a.reread(ctx, claims)
			return err
		},
		func() (err error) {
			found, err = a.searchAgain(ctx)
			return err
		})
	if err != nil {
		return amendment{}, err
	}

	shaken := lo.Filter(claims, func(c check.Claim, _ int) bool { return slices.ContainsFunc(c.Quotes, today.lost) })
	done, err := a.recheckAll(ctx, shaken, "", func(c check.Claim) []evidence.Passage { return a.standing(c, today) })
	if err != nil {
		return amendment{}, err
	}
	done.patch.Claims = slices.DeleteFunc(done.patch.Claims, func(c research.ClaimChange) bool { return c.Change == research.Upheld })
	for _, c := range done.report.Claims() { // what took a lost quote's place has been dealt with
		done.seen = append(done.seen, lo.Map(c.Quotes, func(q check.Quote, _ int) evidence.Passage { return evidence.Passage{Text: q.Text} })...)
	}

	seen := a.Memory.Seen.With(done.seen...)
	news := make([][]evidence.Passage, len(found))
	for i, passages := range found {
		news[i] = lo.Take(unseen(passages, seen), newsPassages)
		seen = seen.With(news[i]...)
	}
	return a.addNews(ctx, done, news)
}

// unseen returns the passages that have new sentences, each cut down to those and what they lean on.
func unseen(passages []evidence.Passage, seen evidence.Fingerprints) (news []evidence.Passage) {
	for _, p := range passages {
		if fresh := seen.Unseen(p); len(fresh) > 0 {
			news = append(news, narrowed(p, check.QuoteFor(strings.Join(fresh, " "), p)))
		}
	}
	return evidence.Distinct(news)
}

// searchAgain returns the best passages for each section today. The topic is searched
// too, because the title of a section that was planned from private text cannot go to the web.
func (a Amender) searchAgain(ctx context.Context) (bySection [][]evidence.Passage, err error) {
	outline := a.Run.Outline()
	sections := a.Run.Report.Sections
	var general research.Results
	err = stage.Together(
		func() (err error) {
			general, err = a.Sources.Typed(ctx, gather.Search{Fresh: true, Vital: true}, a.Run.Request.Topic)
			return err
		},
		func() (err error) {
			bySection, err = stage.Each(sections, func(_ int, s research.Section) ([]evidence.Passage, error) {
				planned := a.planned(s)
				if !planned.Research {
					return nil, nil
				}
				view := a.Sources.After(outline.ReadPrivate)
				if !slices.Contains(outline.Sections, planned) { // a patch added it
					view = a.Sources.Informed()
				}
				found, err := view.Search(ctx, gather.Search{Queries: []string{planned.Title + " " + planned.Description}, Fresh: true, Optional: true})
				a.Kit.Gaps.Add(found.Gaps...)
				return found.Passages, err
			})
			return err
		})
	a.Kit.Gaps.Add(general.Gaps...)
	prose := lo.Map(sections, func(s research.Section, _ int) string { return s.Title + "\n" + check.Join(s.Claims()).Text })
	for _, p := range unseen(general.Passages, a.Memory.Seen) {
		for _, i := range evidence.Nearest(prose, p.Text, 1) {
			bySection[i] = append(bySection[i], p)
		}
	}
	return bySection, err
}

// addNews extends each section with what its new passages add. Those that could not be read stay new for next time.
func (a Amender) addNews(ctx context.Context, done amendment, news [][]evidence.Passage) (amendment, error) {
	additions, err := stage.Each(a.Run.Report.Sections, func(i int, s research.Section) (compose.Addition, error) {
		planned := a.planned(s)
		addition, err := a.composer(news[i]).Extend(ctx, done.report, planned, planned.Description)
		if err != nil {
			news[i] = nil
			a.Kit.Gaps.Add(research.Gap{Kind: research.GapUnwritten, Subject: s.Title})
		}
		return addition, a.Kit.Gaps.IgnoreSoft(err)
	})
	done.seen = append(done.seen, slices.Concat(news...)...)
	done.read = append(done.read, slices.Concat(news...)...)
	for _, addition := range additions {
		var added []check.Claim
		done.report, added = addition.AppendTo(done.report)
		for _, claim := range added {
			done.patch.Claims = append(done.patch.Claims, research.ClaimChange{Change: research.Added, After: claim})
		}
	}
	return done, err
}
