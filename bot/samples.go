package bot

import (
	"slices"
	"time"

	"dossier/bot/blocks"
	"dossier/bot/view"
	"dossier/research"
)

const sampleTitle = "A trial by dossier doctor, deleted in a moment"

// samplePosts returns one post of each kind, with the kind as its Key. The first begins a thread.
// Most come from package view, so that they stay like the real ones.
func samplePosts(user, channel string) []view.Post {
	report := research.Report{Title: sampleTitle, Version: 1}
	run := research.Run{
		ID: "trial", Language: "en", Created: time.Now(), Report: report, Problem: &research.Problem{Cause: research.CauseInternal},
		Request:  research.Request{Kind: research.KindResearch, Topic: sampleTitle, Requester: user, Place: research.Place{Channel: channel}},
		Outlines: []research.Outline{{Title: sampleTitle, Version: 1}},
		Shares:   []research.Share{{ID: "trial", By: user, Channel: channel, Report: report}},
	}
	card := view.CardKey("trial")
	var samples []view.Post
	for _, wanted := range []struct {
		kind   string
		status research.Status
		key    string
	}{
		{"first message", research.Planning, view.RootKey},
		{"outline", research.Reviewing, view.OutlineKey(1)},
		{"failure", research.Failed, "failure/0"},
		{"closing message", research.Done, "closing"},
		{"shared card", research.Done, card},
		{"files", research.Done, card + "/files"},
	} {
		run.Status = wanted.status
		for _, post := range view.Thread(run, view.Extras{}) {
			if post.Key == wanted.key {
				post.Key = wanted.kind
				samples = append(samples, post)
			}
		}
	}
	return append(samples, sampleSections(channel)...)
}

// sampleSections has every kind of block that a report's text can need, and the longest message that the bot makes.
func sampleSections(channel string) []view.Post {
	cited := blocks.Line{blocks.Text("English and 日本語 "), blocks.Link("[1]", "https://example.com/#:~:text=Example%20Domain")}
	var section, table, long blocks.Doc
	section.Title(sampleTitle)
	section.Para(blocks.Bold("Bold, "), blocks.Code("code"), blocks.Text(" and "), blocks.Channel(channel))
	section.Quote(cited...)
	section.Bullets(cited, cited)
	section.Steps(cited, cited)
	table.Table([]string{"One", "Two"}, [][]blocks.Line{{cited, cited}})
	for len(long.Messages()) < 2 {
		long.Para(slices.Repeat(cited, 5)...)
	}
	return []view.Post{
		{Key: "section", Text: sampleTitle, Blocks: section.Blocks()},
		{Key: "table", Text: sampleTitle, Blocks: table.Blocks()},
		{Key: "longest message", Text: sampleTitle, Blocks: long.Messages()[0]},
	}
}
