package bot

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"dossier/bot/api"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/evidence"
	"dossier/research/phrase"
	"dossier/research/read"
)

const (
	// mostFollowed is how many earlier questions a message may refer to.
	mostFollowed = 3
	// sitting is how long a direct message goes on from the one before.
	sitting = 12 * time.Hour
	// mostNames bounds the lookups for the mentions in one conversation. Slack allows 100 a minute.
	mostNames = 20
)

var (
	threadName  = phrase.Text{En: "The Slack thread", Ja: "Slack のスレッド"}
	carriedName = phrase.Text{En: "The forwarded message", Ja: "転送されたメッセージ"}
)

// surroundings finds what a message may refer to: earlier questions, other people's messages and files, and whatever it forwards.
type surroundings struct {
	*directory
	engine *engine.Engine
}

// threadAbove stands for the messages above m in its thread. They are read only once the request is admitted.
func threadAbove(m api.Message) research.Attachment {
	return research.Attachment{Name: threadName.In(languageOf(m.Text)), Ref: m.Channel + " " + m.Thread + " " + m.TS, Conversation: true}
}

// attachedTo returns a message's files, and whatever it forwards or has pasted in.
func attachedTo(m api.Message) []research.Attachment {
	attachments := attachmentsOf(m.Files)
	if len(m.Carried()) > 0 {
		ref := m.Channel + " " + cmp.Or(m.Thread, m.TS) + " " + m.TS
		carried := research.Attachment{Name: carriedName.In(languageOf(m.Text)), Ref: ref, Conversation: true, Carried: true}
		attachments = append(attachments, carried)
	}
	return attachments
}

func isThread(a research.Attachment) bool { return a.Conversation && !a.Carried }

// messages returns those that an attachment stands for.
func (s surroundings) messages(ctx context.Context, a research.Attachment) ([]api.Message, error) {
	ref := strings.Fields(a.Ref)
	all, err := s.slack.Messages(ctx, ref[0], ref[1], "")
	return lo.Filter(all, func(m api.Message, _ int) bool { return lo.Ternary(isThread(a), m.TS < ref[2], m.TS == ref[2]) }), err
}

// complete gives a question the earlier ones that it follows, and a request in a thread the readable files above it, which "this PDF"
// may well mean. A thread of nothing but those questions and their answers is not attached, since that would make the run private.
func (s surroundings) complete(ctx context.Context, request *research.Request) error {
	var above []api.Message
	thread := slices.IndexFunc(request.Attachments, isThread)
	if thread >= 0 {
		var err error
		if above, err = s.messages(ctx, request.Attachments[thread]); api.UnlessRefused(err) != nil {
			return err
		}
	}
	var questions []string
	if request.Conversational {
		var err error
		if questions, err = s.earlierQuestions(ctx, *request, above); err != nil {
			return err
		}
		request.Follows = slices.Clone(lo.Take(questions, mostFollowed))
		slices.Reverse(request.Follows)
	}
	known := func(m api.Message) bool {
		return slices.Contains(questions, messageID(m)) || m.User == s.self.UserID && slices.Contains(questions, m.Tag().Run) ||
			research.Recognise(s.self.plain(m.Text)) == research.IntentNothing
	}
	if len(above) > 0 && lo.EveryBy(above, known) {
		request.Attachments = slices.Delete(request.Attachments, thread, thread+1)
	}
	for _, m := range slices.Backward(above) {
		for _, file := range attachmentsOf(m.Files) {
			wanted := m.BotID == "" && m.User != s.self.UserID && read.Supported(file.Name) && !slices.Contains(request.Attachments, file)
			if wanted && len(request.Attachments) < research.MaxAttachments {
				request.Attachments = append(request.Attachments, file)
			}
		}
	}
	return nil
}

// earlierQuestions returns the IDs of those in the request's thread or, for a new direct message, of the latest ones there.
// The newest is first.
func (s surroundings) earlierQuestions(ctx context.Context, request research.Request, above []api.Message) ([]string, error) {
	place := request.Place
	root := lo.FirstOrEmpty(above).Tag().Run // A question that was asked by command is its thread's first message.
	entries, err := s.engine.Find(ctx, "", func(e research.Entry) bool {
		recent := isDM(place.Channel) && len(above) == 0 && time.Since(e.Created) < sitting && !e.Aside
		return e.Kind == research.KindAsk && e.Place.Channel == place.Channel && (e.Place.Thread == place.Thread || e.ID == root || recent)
	}, 0)
	return lo.Map(entries, func(e research.Entry, _ int) string { return e.ID }), err
}

var userMention = regexp.MustCompile(`<@(\w+)>`)

// read returns the messages that an attachment stands for as a document, with names in place of mentions.
func (s surroundings) read(ctx context.Context, a research.Attachment) (evidence.Document, error) {
	messages, err := s.messages(ctx, a)
	names := map[string]string{s.self.UserID: ""}
	named := func(mention string) string {
		id := strings.Trim(mention, "<@>")
		if !lo.HasKey(names, id) && len(names) <= mostNames {
			who, _ := s.person(ctx, id) // Without a name, the mention stays as it is.
			names[id] = who.Name
		}
		if names[id] == "" {
			return mention
		}
		return "<@" + id + "|" + names[id] + ">"
	}
	doc := evidence.Document{Source: evidence.Source{URL: a.Name, Title: a.Name}}
	for _, m := range messages {
		lines := m.Carried()
		if isThread(a) {
			lines = append([]string{m.Text}, lines...)
		}
		for _, line := range lo.Uniq(lines) {
			text := strings.Join(strings.Fields(s.self.plain(userMention.ReplaceAllStringFunc(line, named))), " ")
			if text != "" {
				doc.Blocks = append(doc.Blocks, evidence.Block{Text: text})
			}
		}
	}
	return doc, err
}
