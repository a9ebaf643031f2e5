package bot

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/method"
	"dossier/research/source/sourcetest"
	"dossier/store"
)

// talk plays a conversation that does not depend on the kind of store.
func talk(t *testing.T, options ...func(*team)) *team {
	t.Parallel()
	return newTeam(t, store.Config{DataDir: t.TempDir()}, options...)
}

// ask mentions the bot in a message's thread, and returns the reply that matches.
func (w *team) ask(user string, in sandbox.Message, text string, matches ...sandboxtest.Match) sandbox.Message {
	w.t.Helper()
	asked := w.Reply(user, in, mention+text)
	return w.Await(in.Channel, append(matches, after(asked))...)
}

// open mentions the bot outside any thread, and returns the reply that matches.
func (w *team) open(user, channel, text string, matches ...sandboxtest.Match) sandbox.Message {
	w.t.Helper()
	asked, delivery := w.Say(sandbox.Post{User: user, Channel: channel, Text: mention + text})
	w.Do(delivery)
	return w.Await(channel, append(matches, after(asked))...)
}

// replied matches an answer, or the searches that one is waiting on.
func replied(m sandbox.Message) bool {
	return has(view.Evidence)(m) || has(view.Deepen)(m) || has(view.Allow)(m)
}

func (w *team) prompts(tasks ...string) (text string) {
	for _, request := range w.model.Requests(tasks...) {
		text += request.Text()
	}
	return text
}

func titlesOf(run research.Run) (titles []string) {
	for _, s := range run.Report.Sections {
		titles = append(titles, s.Title)
	}
	return titles
}

func TestEveryWayOfSayingStopStops(t *testing.T) {
	for name, c := range map[string]struct {
		text           string
		inThread, code bool
	}{
		"mentioned":          {mention + "please stop now", true, true},
		"not mentioned":      {"stop. Give me what you have", true, true},
		"in Japanese":        {mention + "もうやめてください", true, true},
		"outside the thread": {mention + "stop", false, true},
		"in unusual words":   {mention + "this is going nowhere, pull the plug before it costs more", true, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := talk(t)
			w.hold("write")
			w.Do(w.Command(alice, general, "--yes "+quickTopic))
			root := w.Await(general, has(view.Stop))
			w.eventually("the writing", func() bool { return len(w.model.Requests("write")) > 0 })
			post := sandbox.Post{User: alice, Channel: general, Text: c.text}
			if c.inThread {
				post.Thread = root.TS
			}
			w.Do(w.said(post))
			w.Await(general, under(root), says("Stopped by <@"+alice))
			if byCode := len(w.model.Requests("route")) == 0; byCode != c.code {
				t.Errorf("recognised by code: %v, want %v", byCode, c.code)
			}
		})
	}
}

func TestACapInWordsIsKeptAndShownBack(t *testing.T) {
	price := research.Price{In: 0.1, Out: 0.1}
	w := talk(t, func(w *team) { w.prices = method.Prices{Writer: price, Fast: price} })
	outline := w.outline(alice, general, quickTopic+", max $0.50")
	w.wantText("the outline", outline.String(), "Cap on spending: $0.50")
	w.Reply(alice, outline, "上限は20セントで")
	w.Await(general, says("$0.20 までにします"))
	if run := w.runOf(outline); run.Request.BudgetUSD != 0.2 || run.Request.Topic != topic || len(run.Feedback) > 0 {
		t.Errorf("the request is %+v, with the feedback %v", run.Request, run.Feedback)
	}
}

func TestACapThatIsNotKeptIsSaidNotToBe(t *testing.T) {
	w := talk(t)
	w.open(alice, general, "潮力発電を調査して。上限100円", onlyFor(alice), says("「上限100円」は上限にできず"))
	w.open(alice, general, "--quick you have 2 euros for this: "+topic, says("cannot keep to “you have 2 euros for this”"))
	w.open(alice, general, "Who built it, for pocket change?", says("could not read that as a cap"))
	if sent := w.sentOut(); sent != "" {
		t.Errorf("%s was searched for", sent)
	}
	outline := w.outline(alice, general, quickTopic)
	w.ask(alice, outline, "cut part 1, max €2", says("cannot keep to “max €2”"))
	w.ask(alice, outline, "do it for pocket change", has(view.Approve), says("could not read that as a cap"))
	if plans := len(w.model.Requests("plan")); plans != 1 {
		t.Errorf("%d outlines were paid for", plans)
	}
}

func TestAModelReadsACapOrAStopInUnusualWords(t *testing.T) {
	price := research.Price{In: 0.1, Out: 0.1}
	w := talk(t, func(w *team) { w.prices = method.Prices{Writer: price, Fast: price} })
	outline := w.outline(alice, general, "you have 2 dollars for this: "+quickTopic)
	w.wantText("the outline", outline.String(), "Cap on spending: $2")
	w.Reply(bob, outline, "the client left, so pull the plug")
	w.Await(general, says("Cancelled by <@"+bob))
	w.wantNoText("what was sent out", w.sentOut(), "dollars", "plug")
}

func TestAReplyIsInTheLanguageOfItsMessage(t *testing.T) {
	w := talk(t)
	closing := w.report(general)
	w.ask(bob, closing, "会議室を予約して", says("対応できません"))
	w.ask(bob, closing, "Kestrel Sound の設計者は誰ですか？", says("情報源"))
	w.wantText("the answerer's prompt", w.prompts("hop"), "Language: Japanese")
	w.ask(bob, closing, "Book a room", says("I can't do that"))
}

func TestSomebodyInAHurryIsNotAskedToApprove(t *testing.T) {
	w := talk(t)
	w.Do(w.Command(alice, general, "Call in 10 min, "+topic))
	if run := w.runOf(w.Await(general, has(view.Share))); run.Request.Depth != research.Quick {
		t.Errorf("the depth is %s", run.Request.Depth)
	}
}

func TestAFollowUpKnowsWhoSheIs(t *testing.T) {
	const first, next = "Who designed the Kestrel Sound barrage?", "Which school has she attended?"
	w := talk(t)
	answer := w.ask(alice, w.open(alice, general, first, has(view.Deepen)), next, has(view.Deepen))
	w.open(bob, sandbox.DM(bob), first, has(view.Deepen))
	direct := w.open(bob, sandbox.DM(bob), next, has(view.Deepen))
	for _, m := range []sandbox.Message{answer, direct} {
		run := w.runOf(m)
		w.wantText("the answer", m.String(), "Tarnwick School")
		w.wantText("the first search", run.Queries[0], "Maren Oakhollow")
		if run.ReadPrivate {
			t.Error("a conversation with the bot alone counts as private text")
		}
	}

	w.Do(w.Click(alice, answer, view.Deepen))
	outline := w.Await(general, has(view.Approve))
	w.wantText("the report's topic", w.runOf(outline).Request.Topic, "Maren Oakhollow")
	w.Do(w.Click(bob, answer, view.Deepen))
	w.Await(general, onlyFor(bob), says("already being researched"))
	w.Do(w.Click(alice, outline, view.Cancel))
	w.Await(general, says("Cancelled by"))
	w.Do(w.Click(bob, answer, view.Deepen))
	w.Await(general, after(outline), has(view.Approve))
}

func TestAFollowUpWaitsForTheAnswerThatItRefersTo(t *testing.T) {
	w := talk(t)
	dm := sandbox.DM(bob)
	release := w.hold("hop")
	w.Do(w.said(sandbox.Post{User: bob, Channel: dm, Text: "Who designed the Kestrel Sound barrage?"}))
	w.Await(dm, has(view.Stop))
	next, delivery := w.Say(sandbox.Post{User: bob, Channel: dm, Text: "Which school has she attended?"})
	w.Do(delivery)
	w.eventually("the follow-up to be read", func() bool { return len(w.model.Requests("route")) == 2 })
	release()
	w.Await(dm, under(next), says("Tarnwick School"))
}

func TestAStopInUnusualWordsDoesNotWaitForTheAnswerBeforeIt(t *testing.T) {
	w := talk(t)
	dm := sandbox.DM(bob)
	w.hold("hop")
	w.open(bob, dm, "Who designed the Kestrel Sound barrage?", has(view.Stop))
	w.open(bob, dm, "this is going nowhere, so pull the plug", says("Stopped by"))
}

func TestAPrivateAnswerIsRememberedButNeverSearchedFor(t *testing.T) {
	w := talk(t)
	w.model.Echo()
	dm := sandbox.DM(bob)
	quote := sandbox.Upload{Name: "quote.md", Data: []byte("The gearbox is made by Quillfeather Marine. It costs 4,200 crowns.")}
	w.Do(w.said(sandbox.Post{User: bob, Channel: dm, Text: "Who made the gearbox?", Files: []sandbox.Upload{quote}}))
	w.Await(dm, has(view.Deepen), says("Quillfeather"))
	proposal := w.open(bob, dm, "What does it cost?", replied)
	w.wantText("the follow-up's prompt", w.prompts("hop"), "Who made the gearbox? → Quillfeather Marine")
	w.wantNoText("the router's prompt", w.prompts("route"), "Quillfeather")
	w.wantNoText("what was sent out", w.sentOut(), "quillfeather")
	w.Do(w.Click(bob, proposal, view.Decline))
	w.Do(w.Click(bob, w.Await(dm, after(proposal), has(view.Deepen)), view.Deepen))
	w.Await(dm, has(view.Approve), says("quote.md"))
}

func TestLinksAreNamedAndAllRead(t *testing.T) {
	w := talk(t)
	links := strings.Join([]string{w.web.PageURL("kestrel-sound"), w.web.PageURL("tide-mills"), w.web.PageURL("tarnwick-school")}, " ")
	outline := w.outline(alice, general, "--quick Why did tidal power only this year become cheap? "+links)
	w.wantText("the planner's prompt", w.prompts("plan"), ", kestrel-sound)", ", tide-mills)", ", tarnwick-school)", "guild of ropemakers")
	w.wantText("the outline", outline.String(), "Tavily")
	w.wantText("the outline", w.outline(alice, general, "--quick Tides, from only these links: "+links).String(), "with no search")
}

func TestANumberMeansTheSectionThatItsAuthorSaw(t *testing.T) {
	w := talk(t)
	outline := w.outline(alice, general, quickTopic)
	planned := w.runOf(outline).Outline().Sections
	w.Reply(alice, outline, "cut part 1")
	w.Await(general, has(view.Approve), says("Version 2"))
	w.Reply(bob, outline, "cut part 3") // He began to type before that version came.
	outline = w.Await(general, has(view.Approve), says("Version 3"))
	w.wantText("the outline", outline.String(), "Removed: "+planned[2].Title)

	closing := w.approve(alice, outline)
	before := titlesOf(w.runOf(closing))
	release := w.hold("route")
	w.Reply(alice, closing, mention+"cut part 1")
	w.Reply(alice, closing, mention+"cut part 2")
	w.Reply(bob, closing, mention+"make part 1 shorter")
	w.eventually("the edits to queue", func() bool { return len(w.runOf(closing).Exchanges) == 3 })
	release()
	w.Await(general, says("already been removed"))
	if got := titlesOf(w.runOf(closing)); !slices.Equal(got, before[2:]) {
		t.Errorf("of %q, %q are left", before, got)
	}
}

func TestRepliesUnderAnOutlineAreTakenForWhatTheyAre(t *testing.T) {
	w := talk(t)
	outline := w.outline(alice, general, quickTopic)
	w.Reply(alice, outline, "<@"+carol+"> what do you think?")
	w.Reply(alice, outline, "remove the moon")
	w.Await(general, says("changed nothing"))
	w.Reply(alice, outline, "cut part 1")
	w.Await(general, says("Version 3"))
	w.Reply(alice, outline, "undo that")
	w.Await(general, says("Version 4"))
	if run := w.runOf(outline); len(run.Outline().Sections) != len(run.Outlines[0].Sections) || len(run.Feedback) != 3 {
		t.Errorf("after %+v the outline is %+v", run.Feedback, run.Outline())
	}

	release := w.hold("write")
	w.Reply(alice, outline, "thanks, looks good")
	w.Await(general, says("Approved by"))
	w.Reply(bob, outline, "Add a section on fish") // It comes a moment too late, and mentions nobody.
	w.Await(general, says("Noted, <@"+bob))
	release()
	w.Await(general, says("For <@"+bob+">: Added"))
	w.wantNoText("the writers' prompts", w.prompts("write"), "cut part 1", "undo that")
}

func TestAVagueTopicIsAskedAboutBeforeAnyResearch(t *testing.T) {
	w := talk(t)
	outline := w.outline(alice, general, "can you look into pricing for us")
	question, _, _ := strings.Cut(outline.String(), w.runOf(outline).Outline().Sections[0].Description)
	w.wantText("the top of the outline", question, "Pricing of what?")
	w.ask(alice, outline, "what has this channel spent?", says("This channel this month"))
	if calls := len(w.model.Requests("read")); calls > 0 {
		t.Errorf("%d calls went into research ahead of the answer", calls)
	}
	w.Reply(alice, outline, "of tidal power")
	w.eventually("the research to begin", func() bool { return len(w.model.Requests("read")) > 0 })
}

func TestCommandsUnderAReportAreCarriedOutAndNeverSearchedFor(t *testing.T) {
	w := talk(t)
	closing := w.report(general)
	original := w.runOf(closing)
	sent := w.sentOut()
	w.ask(bob, closing, "undo that", says("no change to undo"))
	w.ask(bob, closing, "make part 9 shorter", says(fmt.Sprintf("There are %d parts", len(original.Report.Sections))))
	w.ask(bob, closing, "Email the board", says("I can't do that"))
	w.ask(bob, closing, "what has this channel spent?", says("This channel this month: "), says("This thread: "))
	silence := w.Reply(bob, closing, mention+"wow, who knew")

	w.ask(alice, closing, "cut part 1", says("version 2"))
	w.wantCount(1, "replies after a remark", general, after(silence), says("For <@"))
	w.ask(alice, closing, "make part 1 shorter", says("version 3"))
	w.ask(bob, closing, "undo that", says("text of version 2"), says("now version 4"))
	w.ask(bob, closing, "元に戻して", says("第1版"))
	w.Await(general, hasFile("-v5.md"))
	w.Await(general, has(view.Share), says("This is version 5"))
	w.wantText("the newest file", w.markdown(closing), "Version 5 · 20", "Written by AI")
	if got := w.runOf(closing).Report; fmt.Sprint(got.All()) != fmt.Sprint(original.Report.All()) {
		t.Errorf("two undos left %v, want %v", got.All(), original.Report.All())
	}
	if now := w.sentOut(); now != sent {
		t.Errorf("a command was searched for: %s", strings.TrimPrefix(now, sent))
	}
}

func TestARemovedSectionLeavesTheSummaryToo(t *testing.T) {
	w := talk(t)
	closing := w.report(general)
	report := w.runOf(closing).Report
	finding := report.Summary.Claims()[0].Text
	for i, s := range report.Sections {
		if strings.Contains(fmt.Sprint(s.Blocks), finding) {
			w.ask(alice, closing, fmt.Sprint("cut part ", i+1), hasFile("-v2.md"))
		}
	}
	w.wantNoText("the file", w.markdown(closing), finding)
}

func TestARetellingIsACheckedCopyThatLeavesTheReportAlone(t *testing.T) {
	w := talk(t)
	closing := w.report(general)
	original := w.runOf(closing).Report
	sent := w.sentOut()
	bullets := w.ask(bob, closing, "Five bullets for the CFO", says("original is unchanged"), says("checked against sources"))
	w.Do(w.Click(bob, bullets, view.Evidence))
	w.AwaitModal(bob, original.Summary.Claims()[0].Quotes[0].Text)

	// The double cannot translate, so its text stays English, and that must not be passed off as a translation.
	w.ask(bob, closing, "Translate this report to Japanese", says("no copy to give"))
	if got := w.runOf(closing).Report; fmt.Sprint(got) != fmt.Sprint(original) || w.sentOut() != sent {
		t.Errorf("a retelling searched, or changed the report to %v", got)
	}
}

func TestATranslationIsAttachedBesideTheOriginal(t *testing.T) {
	w := talk(t)
	closing := w.approve(alice, w.outline(alice, general, "--quick "+sourcetest.JapaneseTopic))
	copied := w.ask(bob, closing, "日本語に訳して", says("元の内容は変更していません"), has(view.Evidence))
	w.Await(general, after(copied), hasFile(".md"))
	w.wantText("the copy", w.markdown(closing), w.runOf(closing).Report.Sections[0].Claims()[0].Text)
}

func TestAMessageOutsideAnyThreadIsNotAlwaysAQuestion(t *testing.T) {
	w := talk(t)
	w.open(alice, general, "Book a room for Friday", says("I can't do that"))
	w.open(alice, general, "会議室を予約して", says("対応できません"))
	w.open(alice, general, "undo that", says("no report of mine here"))
	w.open(alice, general, "please stop", onlyFor(alice), says("Nothing is running"))
	if sent := w.sentOut(); sent != "" {
		t.Errorf("a command was searched for: %s", sent)
	}

	outline := w.open(alice, general, "Research "+topic, has(view.Approve))
	second := w.ask(bob, outline, "--deep tide mills", has(view.Approve))
	if run := w.runOf(second); second.Thread == outline.Thread || run.Request.Depth != research.Deep || len(w.runOf(outline).Feedback) > 0 {
		t.Errorf("flags under an outline led to %+v", run.Request)
	}
}

func TestANoteReachesWritersInItsChannelAndNoSearch(t *testing.T) {
	w := talk(t)
	w.model.Echo()
	w.open(alice, general, "Remember: we are 200 zanzibarite miners", has(view.Forget))
	w.open(alice, general, "Keep in mind that our office is in Quillfeather", has(view.Forget))
	w.approve(alice, w.outline(alice, sandbox.Strategy, quickTopic))
	w.wantNoText("another channel's prompts", w.prompts("write"), "zanzibarite")

	closing := w.approve(alice, w.outline(alice, general, topic))
	w.wantText("the storyline's prompt", w.prompts("storyline"), "zanzibarite", "Quillfeather")
	w.ask(bob, closing, sourcetest.Question, replied)
	w.wantNoText("what was sent out", w.sentOut(), "zanzibarite", "quillfeather")

	w.Do(w.OpenHome(bob))
	w.Do(w.Act(bob, w.AwaitHome(bob, "Quillfeather"), view.Forget))
	w.Until("the note to go", func() bool {
		home, _ := w.Home(bob)
		return strings.Contains(home.String(), "zanzibarite") && !strings.Contains(home.String(), "Quillfeather")
	})
}

func TestSearchesFromPrivateTextLeaveOnlyAsTheirRequesterApprovedThem(t *testing.T) {
	w := talk(t)
	const table = `[{"type": "table", "rows": [[{"type": "raw_text", "text": "Tarnwick School dates from 1871, says <@` + bob + `>"},` +
		`{"type": "raw_text", "text": "zanzibarite."}]]}]`
	w.Do(w.said(sandbox.Post{User: alice, Channel: general, Text: mention + "is this true?", Blocks: table}))
	proposal := w.Await(general, has(view.Allow), says("Tarnwick School"))
	w.wantText("the model's context", w.prompts("propose"), "says @Bob | zanzibarite")
	w.Do(w.Click(bob, proposal, view.Allow))
	w.Await(general, onlyFor(bob), says("Only the person who asked"))
	if sent := w.sentOut(); sent != "" {
		t.Errorf("before any approval, %s was sent", sent)
	}

	w.away() // The wait outlasts a restart.
	w.boot()
	w.Do(w.Click(alice, proposal, view.EditQueries))
	w.Do(w.Submit(alice, w.AwaitModal(alice, "One search a line"), "Tarnwick School founded\n"))
	if run := w.runOf(w.Await(general, has(view.Deepen))); !slices.Equal(run.Queries, []string{"Tarnwick School founded"}) {
		t.Errorf("%q was sent", run.Queries)
	}
	w.wantText("what the model read", w.prompts("hop"), "guild of ropemakers")
}

func TestAPastedClaimIsCheckedHoweverThatIsAskedAndWhateverCameBefore(t *testing.T) {
	w := talk(t)
	const table = `[{"type": "table", "rows": [[{"type": "raw_text", "text": "Tarnwick School dates from 1871."}]]}]`
	dm := sandbox.DM(bob)
	w.open(bob, dm, "Who designed the Kestrel Sound barrage?", has(view.Deepen))
	sent := w.sentOut()
	w.Do(w.said(sandbox.Post{User: bob, Channel: dm, Text: "check the pasted claims are true", Blocks: table}))
	w.Await(dm, has(view.Allow), says("Tarnwick School"))
	if now := w.sentOut(); now != sent {
		t.Errorf("the request itself was searched for: %s", strings.TrimPrefix(now, sent))
	}
}

func TestAReportAsksBeforeItSearchesForWhatOnlyItsAttachmentNames(t *testing.T) {
	for action, searched := range map[string]bool{view.Allow: true, view.Decline: false} {
		t.Run(action, func(t *testing.T) {
			w := talk(t)
			quote := sandbox.Upload{Name: "quote.md", Data: []byte("The tidal power vendor is Quillfeather Marine, at 4,200 crowns.")}
			text := mention + "--quick tidal power vendor's reputation"
			w.Do(w.said(sandbox.Post{User: alice, Channel: general, Text: text, Files: []sandbox.Upload{quote}}))
			proposal := w.Await(general, has(view.Allow), says("Quillfeather Marine"))
			w.Do(w.Click(alice, w.Await(general, has(view.Approve)), view.Approve))
			w.Await(general, says("Approved by"))
			w.wantNoText("what was sent out", w.sentOut(), "quillfeather")
			w.Do(w.Click(alice, proposal, action))
			closing := w.finished(proposal).String()
			if strings.Contains(w.sentOut(), "quillfeather") != searched || strings.Contains(closing, "no such search was approved") == searched {
				t.Errorf("the report ends with %s\nafter %s", closing, w.sentOut())
			}
		})
	}
}

func TestAQuestionGoesOnWithTheSearchThatWasApproved(t *testing.T) {
	w := talk(t)
	w.web.Put(sourcetest.Page{Name: "ilse", Title: "Ilse Vantongeren", Text: "Ilse Vantongeren is an alumna of Brackwater College."})
	memo := sandbox.Upload{Name: "memo.md", Data: []byte("Our new adviser is Ilse Vantongeren.")}
	text := mention + "Which is the alma mater of our new adviser?"
	w.Do(w.said(sandbox.Post{User: alice, Channel: general, Text: text, Files: []sandbox.Upload{memo}}))
	proposal := w.Await(general, has(view.Allow), says("Ilse Vantongeren"))
	w.wantNoText("what was sent out", w.sentOut(), "vantongeren")
	w.Do(w.Click(alice, proposal, view.Allow))
	w.Await(general, has(view.Deepen))
	w.wantText("what the model read", w.prompts("hop"), "Brackwater College")
}

func TestASharedCardTakesFilesAndIsWhereHomeLeadsOutsiders(t *testing.T) {
	w := talk(t)
	w.AddChannel(sandbox.Channel{ID: "CSALES", Name: "sales", Members: []string{alice, carol, sandbox.BotUser}})
	w.share(alice, w.report(sandbox.Strategy), "CSALES", "")
	card := w.Await("CSALES", says("Shared by"))
	w.Await("CSALES", hasFile(".md"))
	quote := sandbox.Upload{Name: "quote.md", Data: []byte("The gearbox quote is 4,200 crowns.")}
	w.Reply(carol, card, mention+"How much is the gearbox quote?", quote)
	w.Await("CSALES", says("4,200"))
	w.Do(w.OpenHome(carol))
	home := string(w.AwaitHome(carol, "In your channels").Blocks.JSON)
	w.wantText("Home", home, "CSALES/p"+strings.Replace(card.TS, ".", "", 1))
	w.wantNoText("Home", home, sandbox.Strategy)
}

func TestAListHasReportsFirstAndPagesAndSearchesTheirText(t *testing.T) {
	w := talk(t)
	report := w.runOf(w.report(general)).Report
	for i := range listLength {
		w.open(alice, general, fmt.Sprintf("When was Tarnwick School founded, take %d?", i), has(view.Deepen))
	}
	list := func(command string) string {
		fresh := w.fromNow(general)
		w.Do(w.Command(alice, general, command))
		return w.Await(general, fresh, onlyFor(alice)).String()
	}
	w.wantText("the first page", list("list"), report.Title, "list --page 2")
	w.wantText("the second page", list("list --page 2"), "take 0")
	w.wantText("the search", list("--find "+report.Sections[2].Claims()[1].Text), report.Title)
}
