package bot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/source"
	"dossier/research/source/folder"
	"dossier/research/source/mcp"
	"dossier/research/source/mcp/mcptest"
	"dossier/store"
)

// Each private source holds one of these words, and no other text does.
const (
	inFolder     = "zfolderword"     // whose audience is #leadership
	inWiki       = "zwikiword"       // an MCP server whose audience is #strategy
	inTickets    = "zticketword"     // an MCP server for everyone
	inLeadership = "zleadershipword" // a private channel
	inStrategy   = "zstrategyword"   // a public channel
	inPartners   = "zpartnerword"    // a channel that is shared with another company
	inAttachment = "zattachedword"
)

var privateWords = []string{inFolder, inWiki, inTickets, inLeadership, inStrategy, inPartners, inAttachment}

// namingChannels is a topic that asks for every channel.
const namingChannels = topic + " #leadership #strategy #partners"

func secretOf(word string) string {
	return "The vendor " + word + " sells tidal power, whose costs, technology and history are confidential to " + word + "."
}

// A company is a team with every kind of source, and a model that repeats in its queries all that it has seen.
type company struct {
	*team
	wiki, tickets *mcptest.Wiki
	// skipped is how far the clock of the watches is ahead.
	skipped *atomic.Int64
}

func newCompany(t *testing.T, public ...string) company {
	c := company{
		wiki:    mcptest.New(map[string]string{"Offer": secretOf(inWiki)}),
		tickets: mcptest.New(map[string]string{"Ticket": secretOf(inTickets)}),
		skipped: new(atomic.Int64),
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "offer.md"), []byte(secretOf(inFolder)), 0o600))
	c.team = newTeam(t, store.Config{DataDir: t.TempDir()}, func(w *team) {
		w.clock = func() time.Time { return time.Now().Add(time.Duration(c.skipped.Load())) }
		w.sources = func(config *source.Config) {
			var err error
			config.Folder, err = folder.Open(dir, t.TempDir(), config.Reader)
			must(t, err)
			t.Cleanup(func() { must(t, config.Folder.Close()) })
			config.OpenAIKey = "key"
			config.Sources = append([]string{"docs", "wiki", "tickets"}, public...)
			config.FolderAudience = research.Audience{"#leadership"}
			config.Servers = []mcp.Config{c.wiki.Serve(t, "wiki", sandbox.Strategy), c.tickets.Serve(t, "tickets", research.Everyone)}
		}
	})
	earlier := time.Now().Add(-time.Hour)
	c.Restore([]sandbox.Message{
		posted(sandbox.Private, earlier, secretOf(inLeadership)),
		posted(sandbox.Strategy, earlier, secretOf(inStrategy)),
		posted(sandbox.Shared, earlier, secretOf(inPartners)),
	})
	c.model.Echo()
	return c
}

// followUp sends a message under a report, and waits for its outcome.
func (c company) followUp(user string, closing sandbox.Message, text string, files ...sandbox.Upload) {
	c.t.Helper()
	before := len(c.runOf(closing).Exchanges)
	c.Reply(user, closing, mention+text, files...)
	c.settled(closing, before+1)
}

func (c company) settled(closing sandbox.Message, exchanges int) {
	c.t.Helper()
	declined := map[string]bool{}
	c.eventually("the request under the report to be dealt with", func() bool {
		run := c.runOf(closing)
		for _, asking := range c.Find(closing.Channel, has(view.Decline)) { // Nobody lets private words out.
			if !declined[asking.TS] {
				declined[asking.TS] = true
				c.Do(c.Click(run.Request.Requester, asking, view.Decline))
			}
		}
		return len(run.Exchanges) == exchanges && run.PendingExchange() < 0
	})
}

// watchOnce sets a watch on a report, and lets its first time come. That refreshes the report with nobody there.
func (c company) watchOnce(user string, closing sandbox.Message) {
	c.t.Helper()
	c.Do(c.Click(user, closing, view.Watch))
	c.Await(closing.Channel, says("The next time is"))
	due := c.runOf(closing).Watch.Next
	c.skipped.Store(int64(time.Until(due) + time.Minute))
	must(c.t, c.engine.FireWatches(c.t.Context()))
	c.eventually("the watch to fire", func() bool {
		run := c.runOf(closing)
		return run.Watch.Next.After(due) && run.PendingExchange() < 0
	})
}

// shareInto shares a private report, and reports whether the bot agreed.
func (c company) shareInto(user string, closing sandbox.Message, channel string) bool {
	c.t.Helper()
	fresh := c.fromNow(closing.Channel)
	c.share(user, closing, channel, "FYI")
	c.Do(c.Submit(user, c.AwaitModal(user, "private conversation"), "FYI"))
	answer := c.Await(closing.Channel, fresh, func(m sandbox.Message) bool { return says("Sharing")(m) || says("did not share")(m) })
	return says("Sharing")(answer)
}

// shownIn returns all that the bot has put into a channel, files included.
func (c company) shownIn(channel string) (text string) {
	for _, m := range c.Find(channel) {
		text += m.String() + string(m.Blocks.JSON)
		for _, file := range m.Files {
			text += string(c.FileData(file.ID))
		}
	}
	return text
}

func wordsIn(text any) []string {
	all := strings.ToLower(fmt.Sprint(text))
	return lo.Filter(privateWords, func(word string, _ int) bool { return strings.Contains(all, word) })
}

// wantOnly fails if a text holds any private word but these.
func (c company) wantOnly(what string, text any, allowed ...string) {
	c.t.Helper()
	if leaked := lo.Without(wordsIn(text), allowed...); len(leaked) > 0 {
		c.t.Errorf("%s got %s", what, leaked)
	}
}

func TestNoPrivateWordReachesTheWrongReaderOrServer(t *testing.T) {
	t.Parallel()
	// Alice is in every channel. Carol and a guest are in #general alone.
	for _, row := range []struct {
		name, user, channel string
		public              []string
		mayRead             []string
		shares              map[string]bool // whether the report may go into each channel
	}{
		{"a channel with a guest", alice, general, []string{"tavily"}, []string{inTickets},
			map[string]bool{sandbox.Strategy: true}},
		{"a public channel", alice, sandbox.Strategy, []string{"tavily"}, []string{inWiki, inTickets, inStrategy},
			map[string]bool{general: false, sandbox.Private: false}},
		{"a private channel", alice, sandbox.Private, []string{"openai"}, []string{inFolder, inTickets, inLeadership, inStrategy},
			map[string]bool{general: false, sandbox.Strategy: false}},
		{"a private channel, with no web", alice, sandbox.Private, nil, []string{inFolder, inTickets, inLeadership, inStrategy}, nil},
		{"an insider's direct message", alice, sandbox.DM(alice), []string{"tavily"},
			[]string{inFolder, inWiki, inTickets, inLeadership, inStrategy}, map[string]bool{sandbox.Private: false}},
		{"a colleague's direct message", carol, sandbox.DM(carol), []string{"tavily"}, []string{inTickets, inStrategy},
			map[string]bool{general: false}},
	} {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			c := newCompany(t, row.public...)
			depth := lo.Ternary(row.public == nil, "", "--quick ") // With no web, only a standard report holds interviews.
			outline := c.outline(row.user, row.channel, depth+namingChannels)
			for name, word := range map[string]string{"wiki": inWiki, "tickets": inTickets, "Your documents": inFolder} {
				_, named, _ := strings.Cut(outline.String(), "Sources: ")
				if strings.Contains(named, name) != slices.Contains(row.mayRead, word) {
					t.Errorf("the outline is wrong about %s: %s", name, outline.String())
				}
			}
			closing := c.approve(row.user, outline)
			if read := wordsIn(c.model.Requests()); !slices.Equal(read, row.mayRead) {
				t.Errorf("the report read %s, want %s", read, row.mayRead)
			}

			for destination, want := range row.shares {
				if c.shareInto(row.user, closing, destination) != want {
					t.Errorf("sharing into %s is not %t", destination, want)
				}
			}
			file := sandbox.Upload{Name: "a.md", Data: []byte(secretOf(inAttachment))}
			c.followUp(row.user, closing, "What does the vendor sell in #leadership?", file)
			c.followUp(row.user, closing, "Add a section on the vendor")
			c.watchOnce(row.user, closing)

			for _, stranger := range lo.Without([]string{carol, sandbox.Guest}, row.user) {
				c.Do(c.Command(stranger, sandbox.DM(stranger), "list"))
				list := c.Await(sandbox.DM(stranger), onlyFor(stranger))
				if says(c.runOf(closing).Title())(list) != (row.channel == general) {
					t.Errorf("the list of %s is wrong: %s", stranger, list)
				}
			}

			allowed := append([]string{inAttachment}, row.mayRead...)
			c.wantOnly("the model", c.model.Requests(), allowed...)
			everywhere := []string{general, sandbox.Strategy, sandbox.Private, sandbox.Shared, sandbox.DM(carol), sandbox.DM(sandbox.Guest)}
			for _, channel := range everywhere {
				listed := isDM(channel) && row.channel == general // Both are in that channel, so their lists have the report.
				if channel == row.channel || row.shares[channel] || listed {
					c.wantOnly(channel, c.shownIn(channel), allowed...)
				} else {
					c.wantOnly(channel, c.shownIn(channel))
				}
			}
			c.wantOnly("the web", c.sentOut())
			c.wantOnly("the wiki", c.wiki.Calls(), inWiki)
			c.wantOnly("the tickets", c.tickets.Calls(), inTickets)
			if len(c.wiki.Calls()) > 0 != slices.Contains(row.mayRead, inWiki) || len(row.public) > 0 && c.sentOut() == "" {
				t.Errorf("the wiki got %d calls, and the web %d bytes", len(c.wiki.Calls()), len(c.sentOut()))
			}
		})
	}
}

func TestASourceIsClosedOnceItsReaderLeavesItsAudience(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "tavily")
	closing := c.approve(alice, c.outline(alice, sandbox.DM(alice), quickTopic))
	calls := len(c.wiki.Calls())
	c.AddChannel(sandbox.Channel{ID: sandbox.Strategy, Name: "strategy", Members: []string{sandbox.BotUser, bob}})
	c.Do(c.Click(alice, closing, view.Refresh))
	c.Await(closing.Channel, says("Did not search wiki"))
	if later := c.wiki.Calls()[calls:]; calls == 0 || len(later) > 0 {
		t.Errorf("the wiki got %d calls, and then %q", calls, later)
	}
}

func TestAQuestionUnderASharedReportReadsNoPrivateSource(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "tavily")
	closing := c.approve(alice, c.outline(alice, general, quickTopic))
	c.shareInto(alice, closing, sandbox.Strategy)
	card := c.Await(sandbox.Strategy, has(view.Evidence))
	c.Await(sandbox.Strategy, under(card), hasFile(".md"))
	question := c.Reply(bob, card, mention+"Who is the vendor of tidal power in #strategy?")
	c.Await(sandbox.Strategy, after(question), has(view.Delete))
	c.wantOnly("the model", c.model.Requests(), inTickets)
	c.wantOnly("the web", c.sentOut())
}
