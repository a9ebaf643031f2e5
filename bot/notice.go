package bot

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/thread"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/phrase"
	"dossier/research/wording"
)

const (
	// responseLife is how long Slack honours a response URL.
	responseLife = 30 * time.Minute
	// attentionSpan is how long after a request its sender is taken to be still looking at the channel.
	attentionSpan = 10 * time.Second
)

// A notifier sends notices: messages for one person's eyes.
type notifier struct {
	slack *api.Client
	cache research.SharedState
	log   *slog.Logger
}

// A recipient is one person, and where they are looking.
type recipient struct {
	User    string `json:"user"`
	Channel string `json:"channel"`
	Thread  string `json:"thread,omitempty"`
	// ResponseURL reaches them even where the bot is not a member.
	ResponseURL string `json:"response_url,omitempty"`
	// away means that they may have stopped looking, and would miss a message that Slack does not keep.
	away bool
}

func requesterKey(run string) string { return "slack/listener/" + run }

// keepRequester stores where to reach whoever starts a run, for as long as their response URL lasts.
func (n *notifier) keepRequester(ctx context.Context, run string, to recipient) error {
	data, _ := json.Marshal(to) // Strings always encode.
	if err := n.cache.Cache(ctx, requesterKey(run), data, responseLife); err != nil {
		return errors.Join(err, &research.Problem{Cause: research.CauseStore}) // The first Problem is shown, and err may be one.
	}
	return nil
}

// requester returns what keepRequester stored or, once that has expired, the place of the request.
func (n *notifier) requester(ctx context.Context, run string, request research.Request) (to recipient) {
	data, err := n.cache.Cached(ctx, requesterKey(run))
	begun := request.Requester != ""
	if err == nil && json.Unmarshal(data, &to) == nil && (to.User == request.Requester || !begun) {
		return to
	}
	return recipient{User: request.Requester, Channel: request.Place.Channel, Thread: request.Place.Thread}
}

func say(language string, text phrase.Text, spans ...blocks.Span) api.Content {
	return api.ContentOf(view.Say(language, text, spans...))
}

// reason words an error for a person, and logs it if the fault is ours.
func (n *notifier) reason(err error, language string) blocks.Line {
	if errors.Is(err, research.ErrNotFound) {
		err = deleted
	}
	denied, isDenial := errors.AsType[denial](err)
	if isDenial {
		return view.Say(language, phrase.Text(denied))
	}
	answer, fromSlack := errors.AsType[slack.SlackErrorResponse](err)
	if fromSlack {
		n.log.Warn("Slack refused a call", "error", err)
		return view.Refused(language, answer.Err, view.NotDone)
	}
	problem := research.ProblemOf(err)
	if problem.Cause == research.CauseStore || problem.Cause == research.CauseInternal {
		n.log.Warn("cannot serve a request", "error", err)
	}
	return blocks.Line{blocks.Text(blocks.Clip(wording.Advice(problem, language), 1000))}
}

// explain tells one person what went wrong, and what to do next.
func (n *notifier) explain(ctx context.Context, to recipient, err error, language string) {
	n.send(ctx, to, api.ContentOf(n.reason(err, language)))
}

// send tells one person something, by the first route that Slack accepts. If it accepts none, that is logged.
func (n *notifier) send(ctx context.Context, to recipient, notice api.Content) {
	direct := func(content api.Content) error {
		_, err := n.slack.Post(ctx, to.User, "", content, api.Tag{})
		return err
	}
	var routes []func() error
	if to.away {
		routes = append(routes, func() error { return direct(notice) })
	}
	if to.ResponseURL != "" {
		routes = append(routes, func() error { return n.slack.Respond(ctx, to.ResponseURL, notice) })
	}
	if to.Channel != "" {
		routes = append(routes, func() error { return n.slack.PostEphemeralTo(ctx, to.User, to.Channel, to.Thread, notice) })
	}
	routes = append(routes, func() error { return direct(api.Content{Text: blocks.Words(notice.Blocks)}) })
	var failures error
	for _, route := range routes {
		err := route()
		if err == nil || ctx.Err() != nil {
			return
		}
		failures = errors.Join(failures, err)
	}
	n.log.Warn("cannot deliver a notice", "to", to.User, "error", failures)
}

// sendAbout delivers a notice from the reconciler. It never goes into the thread, which may be what is wrong.
func (n *notifier) sendAbout(ctx context.Context, run research.Run, notice thread.Notice) {
	if !n.firstAnswer(ctx, run.ID+"/"+notice.ID) {
		return
	}
	to := n.requester(ctx, run.ID, run.Request)
	if to.User != notice.User {
		to = recipient{User: notice.User, Channel: run.Request.Place.Channel}
	}
	to.Thread = ""
	to.away = time.Since(run.Created) > attentionSpan
	n.send(ctx, to, api.ContentOf(notice.Line))
}

// firstAnswer reports whether this is the first time that an action is answered, however often Slack delivers it.
func (n *notifier) firstAnswer(ctx context.Context, action string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	times, err := n.cache.Add(ctx, "slack/answered/"+action, 1, 48*time.Hour)
	return err != nil || times == 1
}
