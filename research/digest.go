package research

import (
	"context"
	"slices"
	"strings"

	"dossier/research/evidence"
)

// How many passages of one file a Verbatim author is shown, beyond what was found.
const planFilePassages, partFilePassages = 400, 120

// fileOf returns all of the file that a passage is from: a search finds only the paragraphs that have its words,
// and a digest needs their neighbours. It returns nothing for a web page or a PDF, which are slow to read again.
func (j *job) fileOf(ctx context.Context, p evidence.Passage) []evidence.Passage {
	if !p.Source.Private || p.Page > 0 {
		return nil
	}
	doc, err := j.config.Library.Reread(ctx, p.Source)
	if err != nil {
		return nil // what was found will do
	}
	doc.Source = p.Source
	return doc.Passages()
}

// withBestFiles adds the rest of the files that the best passages are from.
func (j *job) withBestFiles(ctx context.Context, found []evidence.Passage) []evidence.Passage {
	const files = 3
	all := slices.Clone(found)
	for _, p := range first(distinctBy(found, func(p evidence.Passage) string { return p.Source.ID() }), files) {
		all = append(all, first(j.fileOf(ctx, p), planFilePassages)...)
	}
	return distinct(all)
}

// dealToQuote deals for a Verbatim author. Parts may share passages, since it keeps only what stands under a part's own heading.
func (j *job) dealToQuote(ctx context.Context, sections []refined, parts []part, rankings [][]evidence.Passage) {
	var (
		files = map[evidence.Source][]evidence.Passage{}
		rich  []*part // those with more to quote than they have room for
		spare int     // the room that the others cannot fill
	)
	for i := range parts {
		p := &parts[i]
		hand := first(rankings[i], j.workload().appetite*p.passagesWanted())
		if len(hand) == 0 {
			continue
		}
		section := sections[slices.IndexFunc(sections, func(s refined) bool { return s.ID == p.Section })].Topic
		lead, headed := j.leadOf(ctx, section, hand)
		if _, read := files[lead.Source]; !read {
			files[lead.Source] = j.fileOf(ctx, lead)
		}
		own := slices.DeleteFunc(distinct(slices.Concat(files[lead.Source], hand)), func(o evidence.Passage) bool {
			beside := o.Source == lead.Source && slices.Equal(o.Headings, lead.Headings)
			return o.Kind == evidence.Row || !beside && (!headed || !standsUnder(o, section.Title))
		})
		p.Passages = distinct(append(hand, first(own, partFilePassages)...))
		quotable := 0
		for _, o := range own {
			quotable += evidence.Words(o.Text) / 2 // about half of a text can stand alone
		}
		if spare += max(p.Words-quotable, 0); quotable > p.Words {
			rich = append(rich, p)
		}
	}
	for _, p := range rich {
		p.Words += min(spare/len(rich), p.Words)
	}
}

// leadOf returns a passage that a section was planned from, and whether its title is a heading over that passage.
// An overview has no such heading, and its description quotes the passage instead.
func (j *job) leadOf(ctx context.Context, t Topic, hand []evidence.Passage) (lead evidence.Passage, headed bool) {
	if quote := strings.Trim(t.Description, "“”"); strings.HasPrefix(t.Description, "“") {
		survey, _ := j.survey(ctx, clean) // stored since the outline was made
		for _, p := range j.withBestFiles(ctx, survey.Passages) {
			if strings.Contains(p.Text, quote) {
				return p, false
			}
		}
	}
	at := slices.IndexFunc(hand, func(p evidence.Passage) bool { return standsUnder(p, t.Title) })
	return hand[max(at, 0)], at >= 0
}

// standsUnder reports whether a passage's title and headings have all the words of a section's title.
func standsUnder(p evidence.Passage, title string) bool {
	path := p.Source.Title + " " + strings.Join(p.Headings, " ")
	return !slices.ContainsFunc(strings.Fields(title), func(word string) bool { return !strings.Contains(path, strings.TrimSuffix(word, ":")) })
}
