package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/blocks"
)

// A Message is the little that the bot needs of one. slack-go's type also decodes
// the blocks, and fails on those that it does not know, which anybody can post.
type Message struct {
	Subtype    string `json:"subtype"`
	Channel    string `json:"channel"`
	User       string `json:"user"`
	BotID      string `json:"bot_id"`
	Text       string `json:"text"`
	TS         string `json:"ts"`
	Thread     string `json:"thread_ts"`
	Files      []File `json:"files"`
	ReplyCount int    `json:"reply_count"`
	// LatestReply is the TS of the last reply, if the message is a thread's root.
	LatestReply string `json:"latest_reply"`
	// Blocks and Attachments are decoded only by Carried, which passes over what it does not know.
	Blocks      json.RawMessage `json:"blocks"`
	Attachments json.RawMessage `json:"attachments"`
	Metadata    struct {
		Payload json.RawMessage `json:"event_payload"`
	} `json:"metadata"`
}

// A File names an upload.
type File struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Tag is the metadata by which the bot knows one of its posts again.
type Tag struct {
	Run  string `json:"run"`
	Post string `json:"post"`
}

// Tag returns the message's tag, which is zero if it has none.
func (m Message) Tag() (tag Tag) {
	_ = json.Unmarshal(m.Metadata.Payload, &tag) // Other apps' metadata has other shapes.
	return tag
}

// TimeOf returns the time that a message's timestamp stands for.
func TimeOf(ts string) time.Time {
	micros, err := strconv.ParseInt(strings.Replace(ts, ".", "", 1), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMicro(micros)
}

// Content is what a message says. Its Text, which is the notification, is not escaped.
type Content struct {
	Text   string
	Blocks []slack.Block
}

// ContentOf returns a message of one short paragraph.
func ContentOf(line blocks.Line) Content {
	var doc blocks.Doc
	doc.Para(line...)
	message := doc.Messages()[0]
	return Content{Text: blocks.Clip(blocks.Words(message), 300), Blocks: message}
}

// form returns the arguments that every write of a message has. Previews are off, or Slack would fetch any address in it.
func (c Content) form(channel string) url.Values {
	body, _ := json.Marshal(append([]slack.Block{}, c.Blocks...)) // slack-go's own types always encode.
	return url.Values{
		"channel": {channel}, "text": {blocks.Escape(c.Text)}, "blocks": {string(body)},
		"parse": {"none"}, "unfurl_links": {"false"}, "unfurl_media": {"false"},
	}
}

// Ephemeral returns the content as the answer to a command, which only its sender sees.
func (c Content) Ephemeral() *slack.WebhookMessage {
	return &slack.WebhookMessage{
		ResponseType: slack.ResponseTypeEphemeral, Text: blocks.Escape(c.Text), Blocks: &slack.Blocks{BlockSet: c.Blocks},
		UnfurlLinks: new(false), UnfurlMedia: new(false),
	}
}

// PostLimit names the rate limit on posts in a channel.
func PostLimit(channel string) string { return "chat.postMessage " + channel }

// Post posts a message, in a thread unless that is "". It returns the message as Slack stored it.
func (c *Client) Post(ctx context.Context, channel, thread string, content Content, tag Tag) (Message, error) {
	form := content.form(channel)
	form.Set("thread_ts", thread)
	if tag != (Tag{}) {
		payload, _ := json.Marshal(tag) // Strings always encode.
		// Slack drops the metadata if its type holds a dot.
		form.Set("metadata", `{"event_type":"dossier_post","event_payload":`+string(payload)+`}`)
	}
	reply, err := c.call(ctx, "chat.postMessage", PostLimit(channel), form)
	reply.Message.TS = reply.TS
	return reply.Message, err
}

// Edit replaces a message's content.
func (c *Client) Edit(ctx context.Context, channel, ts string, content Content) error {
	form := content.form(channel)
	form.Set("ts", ts)
	_, err := c.call(ctx, "chat.update", "chat.update", form)
	return err
}

// Delete deletes a message.
func (c *Client) Delete(ctx context.Context, channel, ts string) error {
	_, _, err := c.DeleteMessageContext(ctx, channel, ts)
	return err
}

// PostEphemeralTo posts a message that only one person sees.
func (c *Client) PostEphemeralTo(ctx context.Context, user, channel, thread string, content Content) error {
	form := content.form(channel)
	form.Set("user", user)
	form.Set("thread_ts", thread)
	_, err := c.call(ctx, "chat.postEphemeral", "chat.postEphemeral", form)
	return err
}

// Respond answers a command or a shortcut through its response URL, which works where the bot is not a member.
func (c *Client) Respond(ctx context.Context, responseURL string, content Content) error {
	body, _ := json.Marshal(content.Ephemeral()) // slack-go's own types always encode.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, responseURL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("response URL: %s", response.Status)
	}
	return nil
}

// A reply is the answer of a method that returns messages.
type reply struct {
	slack.SlackResponse
	TS       string    `json:"ts"`
	Message  Message   `json:"message"`
	Messages []Message `json:"messages"`
}

// call calls a method without slack-go, so that only what [Message] holds is decoded. Empty arguments are left out.
func (c *Client) call(ctx context.Context, method, limitName string, form url.Values) (r reply, err error) {
	maps.DeleteFunc(form, func(_ string, values []string) bool { return values[0] == "" })
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.baseURL+method, strings.NewReader(form.Encode()))
	if err != nil {
		return r, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "Bearer "+c.botToken)
	response, err := c.send(request, limitName)
	if err != nil {
		return r, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return r, fmt.Errorf("%s: %s", method, response.Status)
	}
	if err := cmp.Or(json.NewDecoder(response.Body).Decode(&r), r.Err()); err != nil {
		return r, fmt.Errorf("%s: %w", method, err)
	}
	return r, nil
}
