package quotes

import (
	"context"
	"slices"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// changesFor turns a message into changes to sections, which it names by their IDs.
func changesFor(message, topic string, sections []research.Topic) (changes []research.SectionWish) {
	added := func(title, after string) research.SectionWish {
		return research.SectionWish{Change: research.Added, Section: after, Title: title, Description: titleOf(topic), Queries: []string{title + " " + titleOf(topic)}}
	}
	for _, w := range wishesIn(message) {
		targets := named(w.object, sections)
		if whole().MatchString(w.object) && w.verb != drop {
			for i, s := range sections {
				if s.Research {
					targets = append(targets, i)
				}
			}
		}
		switch w.verb {
		case add:
			changes = append(changes, added(titleOf(w.object), ""))
		case replace:
			if i, title := replaced(w.object, sections); i >= 0 {
				changes = append(changes, added(title, sections[i].ID), research.SectionWish{Change: research.Removed, Section: sections[i].ID})
			}
		case drop:
			for _, i := range targets {
				changes = append(changes, research.SectionWish{Change: research.Removed, Section: sections[i].ID})
			}
		case shorten:
			for _, i := range targets {
				changes = append(changes, research.SectionWish{Change: research.Changed, Section: sections[i].ID, Scale: 0.5})
			}
		case lengthen:
			if len(targets) == 0 {
				changes = append(changes, added(titleOf(w.object), ""))
			}
			for _, i := range targets {
				changes = append(changes, research.SectionWish{
					Change: research.Changed, Section: sections[i].ID, Scale: 1.5, Queries: []string{sections[i].Title + " " + titleOf(topic)},
				})
			}
		}
	}
	return changes
}

// revise applies feedback to the previous outline. What it cannot follow changes nothing.
func revise(task research.PlanTask, feedback string) []research.Topic {
	sections := slices.Clone(task.Previous)
	for i := range sections {
		sections[i].ID = sections[i].Title // unique, even where the caller has given no IDs
	}
	for _, c := range changesFor(feedback, task.Topic, sections) {
		i := slices.IndexFunc(sections, func(s research.Topic) bool { return s.ID == c.Section })
		switch {
		case c.Change == research.Removed && i >= 0 && len(sections) > 1:
			sections = slices.Delete(sections, i, i+1)
		case c.Change == research.Added && !slices.ContainsFunc(sections, func(s research.Topic) bool { return same(s.Title, c.Title) }):
			if i < 0 {
				i = len(sections) - 1
			}
			sections = slices.Insert(sections, i+1, research.Topic{ID: c.Title, Title: c.Title, Description: c.Description, Research: true})
		}
	}
	for i, s := range sections {
		if k := slices.IndexFunc(task.Previous, func(p research.Topic) bool { return p.Title == s.Title }); k >= 0 {
			sections[i] = task.Previous[k]
		}
	}
	return sections
}

var doubt = pattern(`(?i)\b(?:come from|source for|out of date|outdated|wrong|incorrect|not (?:right|true|correct)|are you sure|doubt|double-check|still (?:true|right|correct))\b|古い|間違|誤り|本当|根拠|出典|正しい`)

// Route follows plain instructions, and doubts about a claim that the message singles out. Anything else is a question.
func (Author) Route(_ context.Context, task research.RouteTask) (research.Intent, error) {
	if changes := changesFor(task.Message, task.Topic, task.Sections); len(changes) > 0 {
		return research.Intent{Changes: changes}, nil
	}
	if doubt().MatchString(task.Message) {
		about := doubt().ReplaceAllString(task.Message, " ")
		for i, claim := range task.Claims {
			byFigure := slices.ContainsFunc(evidence.Tokens(about), figure().MatchString) && check.Mechanical(about, claim) == check.Sound
			if byFigure || termsOf(about).share(termsIn(claim)) > 0.6 {
				return research.Intent{Doubted: []int{i}, Question: claim}, nil
			}
		}
	}
	return research.Intent{Question: task.Message}, nil
}
