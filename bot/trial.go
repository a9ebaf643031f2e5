package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/text/unicode/norm"

	"dossier/bot/api"
	"dossier/bot/view"
	"dossier/research/wait"
)

// cleanUpTime is how long a trial that was interrupted may still take to delete what it has posted.
const cleanUpTime = 20 * time.Second

// A Trial is the outcome of writing one kind of message or file to Slack.
type Trial struct {
	Kind string
	// Err names the step that failed, Slack's answer and the next step. It is nil if Slack took everything.
	Err error
}

// TryWrites posts, edits and deletes one of each kind of message and file in a channel, given by its ID or
// name. It needs only the Slack settings of c, and calls no model. Its error means that nothing could be tried.
func TryWrites(ctx context.Context, c Config, channel string) ([]Trial, error) {
	client := api.New(c.BotToken, c.AppToken, c.APIURL)
	defer client.Close()
	self, err := signIn(ctx, client, c)
	if err != nil {
		return nil, err
	}
	id, err := enterForTrial(ctx, client, channel)
	if err != nil {
		return nil, err
	}
	t := &trial{slack: client, channel: id}
	samples := samplePosts(self.UserID, id)
	root, err := client.Post(ctx, id, "", contentOf(samples[0]), api.Tag{})
	if err != nil {
		return []Trial{{samples[0].Key, failedTo("post", err)}}, nil
	}
	t.thread = root.TS
	var trials []Trial
	for _, sample := range samples[1:] {
		if sample.Files == nil {
			trials = append(trials, Trial{sample.Key, t.tryMessage(ctx, sample)})
			continue
		}
		files, err := sample.Files()
		if err != nil {
			trials = append(trials, Trial{"files", err})
		}
		for _, file := range files {
			trials = append(trials, Trial{path.Ext(file.Name) + " file", t.tryFile(ctx, file)})
		}
	}
	first := Trial{samples[0].Key, t.editAndDelete(ctx, root.TS, samples[0])}
	return append([]Trial{first}, trials...), nil
}

var channelID = regexp.MustCompile(`^[CGD][A-Z0-9]{5,}$`)

// enterForTrial returns the ID of a channel that is given by its name, ID or link. The bot joins a public one whose ID it knows.
func enterForTrial(ctx context.Context, client *api.Client, typed string) (string, error) {
	name := path.Base(strings.Trim(norm.NFKC.String(typed), "# "))
	joined, err := channelsOf(ctx, client, "")
	if err != nil {
		return "", fmt.Errorf("cannot list the bot's channels: %w", err)
	}
	for _, channel := range joined {
		if strings.EqualFold(channel.Name, name) {
			return channel.ID, nil
		}
	}
	if !channelID.MatchString(name) {
		return "", fmt.Errorf("the bot is in no channel named #%s: invite it there with /invite, or give a public channel's ID", name)
	}
	_, _, _, _ = client.JoinConversationContext(ctx, name) // If the bot is still outside, the first post says so.
	return name, nil
}

// A trial writes into one thread.
type trial struct {
	slack   *api.Client
	channel string
	thread  string
}

func contentOf(post view.Post) api.Content { return api.Content{Text: post.Text, Blocks: post.Blocks} }

// failedTo words the error of one step, and returns nil for nil.
func failedTo(step string, err error) error {
	if err == nil {
		return nil
	}
	answer, fromSlack := errors.AsType[slack.SlackErrorResponse](err)
	if !fromSlack {
		return fmt.Errorf("cannot %s it: %w", step, err)
	}
	reason := strings.Join(slices.Compact(append([]string{answer.Err}, answer.ResponseMetadata.Messages...)), "; ")
	return fmt.Errorf("the call to %s it was refused (%s): %s", step, reason, cmp.Or(mends[api.ObstacleOf(answer.Err)], checkWorkspace))
}

const checkWorkspace = "ask an administrator whether the workspace's settings forbid this"

// mends has what an operator can do about each obstacle.
var mends = map[api.Obstacle]string{
	api.Passing:       "try again in a minute",
	api.BadContent:    "such messages will be sent in a plainer form, and Dossier's maintainers would like to see this line",
	api.NotInChannel:  "check the channel, and invite the bot to it with /invite",
	api.ClosedChannel: "let the bot post and reply in the channel's settings, or use another channel",
	api.AppBarred:     "check the app's scopes and any restriction on it, and reinstall it",
}

// tryMessage also reads the message back, since that is how the bot finds its posts after a crash.
func (t *trial) tryMessage(ctx context.Context, sample view.Post) error {
	tag := api.Tag{Run: "trial", Post: sample.Key}
	posted, err := t.slack.Post(ctx, t.channel, t.thread, contentOf(sample), tag)
	if err != nil {
		return failedTo("post", err)
	}
	replies, err := t.slack.Messages(ctx, t.channel, t.thread, "")
	if err == nil && !slices.ContainsFunc(replies, func(m api.Message) bool { return m.Tag() == tag }) {
		err = errors.New("its metadata did not come back, so a crash could double a message")
	}
	return errors.Join(failedTo("find", err), t.editAndDelete(ctx, posted.TS, sample))
}

func (t *trial) editAndDelete(ctx context.Context, ts string, sample view.Post) error {
	sample.Text += " (edited)"
	err := t.slack.Edit(ctx, t.channel, ts, contentOf(sample))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	return errors.Join(failedTo("edit", err), failedTo("delete", t.slack.Delete(ctx, t.channel, ts)))
}

func (t *trial) tryFile(ctx context.Context, file view.File) error {
	id, err := t.slack.SendFile(ctx, file.Name, file.Data)
	if err == nil {
		err = t.slack.ShareFiles(ctx, t.channel, t.thread, []api.File{{ID: id, Name: file.Name}})
	}
	if err != nil {
		return failedTo("upload", err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	ts, notShown := t.awaitShare(ctx, id)
	err = t.slack.DeleteFileContext(ctx, id)
	if err == nil && ts != "" { // Slack may keep the message that carried the file.
		err = api.UnlessRefused(t.slack.Delete(ctx, t.channel, ts))
	}
	return errors.Join(failedTo("find", notShown), failedTo("delete", err))
}

// awaitShare returns the timestamp of the message that carries a file, which Slack makes in the background.
func (t *trial) awaitShare(ctx context.Context, id string) (string, error) {
	for pause := 50 * time.Millisecond; pause < cleanUpTime/4; pause *= 2 {
		wait.For(ctx, pause)
		ts, err := t.slack.SharedAt(ctx, t.channel, t.thread, id)
		if ts != "" || err != nil {
			return ts, err
		}
	}
	return "", errors.New("it did not appear in the thread")
}
