package bot

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/phrase"
	"dossier/research/render"
)

// responseLife is how long Slack honours a response URL.
const responseLife = 30 * time.Minute

// A listener is one person, and where they are looking.
type listener struct {
	User    string `json:"user"`
	Channel string `json:"channel"`
	Thread  string `json:"thread,omitempty"`
	// ResponseURL reaches them even where the bot is not a member.
	ResponseURL string `json:"response_url,omitempty"`
}

func listenerKey(run string) string { return "slack/listener/" + run }

// keepListener stores where to reach whoever starts a run. Unlike the run, it expires.
func (b *Bot) keepListener(ctx context.Context, run string, to listener) error {
	data, _ := json.Marshal(to) // strings always encode
	if err := b.store.Cache(ctx, listenerKey(run), data, responseLife); err != nil {
		return errors.Join(&research.Problem{Cause: research.CauseStore}, err)
	}
	return nil
}

// A notice is a message for one person's eyes.
type notice struct {
	text   string
	blocks []slack.Block
}

func noticeOf(line blocks.Line) notice {
	var doc blocks.Doc
	doc.Para(line...)
	return notice{text: blocks.Clip(line.String(), 300), blocks: doc.Messages()[0]}
}

func say(language string, text phrase.Text, spans ...blocks.Span) notice {
	return noticeOf(view.Say(language, text, spans...))
}

// reason words an error for a person, and logs it if the fault is ours.
func (b *Bot) reason(err error, language string) blocks.Line {
	if errors.Is(err, research.ErrNotFound) {
		err = deleted
	}
	if denied, ok := errors.AsType[denial](err); ok {
		return view.Say(language, phrase.Text(denied))
	}
	problem := research.ProblemOf(err)
	if problem.Cause == research.CauseStore || problem.Cause == research.CauseInternal {
		b.log.Warn("cannot serve a request", "error", err)
	}
	return blocks.Line{blocks.Text(blocks.Clip(render.Advice(problem, language), 1000))}
}

func (b *Bot) advice(err error, language string) notice { return noticeOf(b.reason(err, language)) }

// ephemeral is a notice as the answer to a command.
func ephemeral(n notice) *slack.WebhookMessage {
	return &slack.WebhookMessage{
		ResponseType: slack.ResponseTypeEphemeral, Text: blocks.Escape(n.text), Blocks: &slack.Blocks{BlockSet: n.blocks},
		UnfurlLinks: new(false), UnfurlMedia: new(false),
	}
}

// content is the body of every message. Previews are off: Slack would fetch any address in it.
func content(text string, body []slack.Block) slack.MsgOption {
	return slack.MsgOptionCompose(slack.MsgOptionText(blocks.Escape(text), false), slack.MsgOptionBlocks(body...),
		slack.MsgOptionParse(false), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
}

// whisper tells one person something. Nothing depends on their hearing it, so a failure is only logged.
func (b *Bot) whisper(ctx context.Context, to listener, n notice) {
	var err error
	if to.ResponseURL != "" {
		err = b.api.call(ctx, "response_url", func() error {
			return slack.PostWebhookCustomHTTPContext(ctx, to.ResponseURL, b.api.http, ephemeral(n))
		})
	} else {
		err = b.api.call(ctx, "chat.postEphemeral", func() error {
			_, err := b.api.PostEphemeralContext(ctx, to.Channel, to.User, content(n.text, n.blocks), slack.MsgOptionTS(to.Thread))
			return err
		})
	}
	if err != nil && ctx.Err() == nil {
		b.log.Warn("cannot deliver a notice", "error", err)
	}
}

// first reports whether this is the first time that an action is answered, however often Slack delivers it.
func (b *Bot) first(ctx context.Context, action string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	times, err := b.store.Add(ctx, "slack/answered/"+action, 1, 48*time.Hour)
	return err != nil || times == 1
}
