package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"dossier/bot/sandbox"
)

func start(t *testing.T) (*sandbox.Slack, *slack.Client) {
	t.Helper()
	s, err := sandbox.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s, slack.New(s.BotToken, slack.OptionAPIURL(s.APIURL), slack.OptionAppLevelToken(s.AppToken))
}

// connect opens a socket, and returns a function that gives the next payload that people caused.
func connect(t *testing.T, s *sandbox.Slack, api *slack.Client) (*socketmode.Client, func() socketmode.Event) {
	t.Helper()
	client := socketmode.New(api)
	go func() { _ = client.RunContext(t.Context()) }()
	wait(t, s, func() bool { return s.Connections() == 1 })
	return client, func() socketmode.Event {
		t.Helper()
		for {
			select {
			case e := <-client.Events:
				if e.Type == socketmode.EventTypeErrorBadMessage {
					t.Fatalf("the client cannot read a payload: %+v", e.Data)
				}
				if e.Request == nil || e.Request.EnvelopeID == "" {
					continue
				}
				if e.Type != socketmode.EventTypeEventsAPI || !bytes.Contains(e.Request.Payload, []byte(sandbox.BotID)) {
					return e
				}
			case <-time.After(20 * time.Second):
				t.Fatal("nothing was delivered")
			}
		}
	}
}

func wait(t *testing.T, s *sandbox.Slack, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	must(t, s.Wait(ctx, done))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

func TestACommandAClickAndAModalReachTheBot(t *testing.T) {
	s, api := start(t)
	client, next := connect(t, s, api)

	typed := s.Command(sandbox.Alice, sandbox.General, "tides")
	e := next()
	if got := e.Data.(slack.SlashCommand); got.Text != "tides" || got.UserID != sandbox.Alice {
		t.Errorf("the command arrived as %+v", got)
	}
	must(t, client.Ack(*e.Request))
	must(t, typed.Wait())

	_, _, err := api.PostMessage(sandbox.General, slack.MsgOptionText("Outline", false),
		slack.MsgOptionBlocks(slack.NewActionBlock("", slack.NewButtonBlockElement("revise", "v1", plain("Revise")))))
	must(t, err)
	s.Click(sandbox.Bob, s.Messages(sandbox.General)[0], "revise")
	click := next().Data.(slack.InteractionCallback)
	if got := click.ActionCallback.BlockActions[0].Value; got != "v1" || click.Channel.ID != sandbox.General {
		t.Errorf("the click arrived as %+v", click)
	}

	modal := slack.ModalViewRequest{Type: slack.VTModal, Title: plain("Revise"), Submit: plain("Send"), Blocks: slack.Blocks{BlockSet: []slack.Block{
		slack.NewInputBlock("b", plain("Feedback"), nil, slack.NewPlainTextInputBlockElement(nil, "a")),
	}}}
	_, err = api.OpenView(click.TriggerID, modal)
	must(t, err)
	if _, err := api.OpenView(click.TriggerID, modal); err == nil {
		t.Error("one trigger opened two modals")
	}
	view, _ := s.Modal(sandbox.Bob)
	submitted := s.Submit(sandbox.Bob, view, "add pricing")
	e = next()
	if got := e.Data.(slack.InteractionCallback).View.State.Values["b"]["a"].Value; got != "add pricing" {
		t.Errorf("the input arrived as %q", got)
	}
	must(t, client.Ack(*e.Request))
	must(t, submitted.Wait())
	if _, open := s.Modal(sandbox.Bob); open {
		t.Error("the modal stayed open")
	}

	s.Shortcut(sandbox.Bob, s.Messages(sandbox.General)[0], "check")
	if got := next().Data.(slack.InteractionCallback); got.CallbackID != "check" || got.Message.Text != "Outline" {
		t.Errorf("the shortcut arrived as %+v", got)
	}
	s.OpenHome(sandbox.Bob)
	if got := next().Data.(slackevents.EventsAPIEvent).InnerEvent.Data.(*slackevents.AppHomeOpenedEvent); got.Tab != "home" {
		t.Errorf("the visit arrived as %+v", got)
	}
}

func TestAMentionArrivesTwiceAndAnUnacknowledgedEventAgain(t *testing.T) {
	t.Parallel()
	s, api := start(t)
	client, next := connect(t, s, api)
	_, said := s.Say(sandbox.Post{User: sandbox.Alice, Channel: sandbox.General, Text: sandbox.Mention + " why?",
		Files: []sandbox.Upload{{Name: "a.txt", Data: []byte("notes")}}})

	first := next()
	mention := first.Data.(slackevents.EventsAPIEvent).InnerEvent.Data.(*slackevents.AppMentionEvent)
	must(t, client.Ack(*first.Request))
	var file bytes.Buffer
	if must(t, api.GetFile(mention.Files[0].URLPrivateDownload, &file)); file.String() != "notes" {
		t.Errorf("the attachment reads %q", &file)
	}

	next() // and no acknowledgement
	again := next()
	message := again.Data.(slackevents.EventsAPIEvent).InnerEvent.Data.(*slackevents.MessageEvent)
	if again.Request.RetryAttempt != 1 || message.TimeStamp != mention.TimeStamp || message.SubType != "file_share" {
		t.Errorf("attempt %d was %+v", again.Request.RetryAttempt, message)
	}
	must(t, client.Ack(*again.Request))
	must(t, said.Wait())
}

func TestACommandThatNobodyAcknowledgesFails(t *testing.T) {
	t.Parallel()
	s, _ := start(t)
	if err := s.Command(sandbox.Alice, sandbox.General, "tides").Wait(); !errors.Is(err, sandbox.ErrNoAck) {
		t.Errorf("Wait = %v, want ErrNoAck", err)
	}
}

func TestAPostWhoseReplyWasLostIsFoundByItsMetadata(t *testing.T) {
	s, api := start(t)
	_, root, err := api.PostMessage(sandbox.General, slack.MsgOptionText("root", false))
	must(t, err)
	for range 20 {
		s.Say(sandbox.Post{User: sandbox.Bob, Channel: sandbox.General, Thread: root, Text: "chatter", Unheard: true})
	}
	s.Hook(func(c sandbox.Call) sandbox.Fault { return sandbox.Fault{LoseReply: c.Method == "chat.postMessage"} })
	if _, _, err := api.PostMessage(sandbox.General, slack.MsgOptionText("draft", false), slack.MsgOptionTS(root),
		slack.MsgOptionMetadata(slack.SlackMetadata{EventType: "slot", EventPayload: map[string]any{"n": "7"}})); err == nil {
		t.Fatal("the reply was not lost")
	}

	query := &slack.GetConversationRepliesParameters{ChannelID: sandbox.General, Timestamp: root, IncludeAllMetadata: true}
	first, more, cursor, err := api.GetConversationReplies(query)
	must(t, err)
	query.Cursor = cursor
	rest, _, _, err := api.GetConversationReplies(query)
	must(t, err)
	if !more || len(first)+len(rest) != 22 || rest[len(rest)-1].Metadata.EventPayload["n"] != "7" {
		t.Errorf("the pages hold %d and %d messages, ending in %+v", len(first), len(rest), rest[len(rest)-1].Metadata)
	}
}

func TestAnUploadIsSharedLaterAndCanBeDeleted(t *testing.T) {
	s, api := start(t)
	file, err := api.UploadFile(slack.UploadFileParameters{Channel: sandbox.Private, Filename: "r.md", Content: "# R", FileSize: 3})
	must(t, err)
	wait(t, s, func() bool { return len(s.Messages(sandbox.Private)) == 1 })
	info, _, _, err := api.GetFileInfo(file.ID, 0, 0)
	if must(t, err); len(info.Shares.Private[sandbox.Private]) != 1 || string(s.FileData(file.ID)) != "# R" {
		t.Errorf("the file is %+v", info)
	}
	if must(t, api.DeleteFile(file.ID)); len(s.Messages(sandbox.Private)) != 0 {
		t.Error("the deleted file still shows")
	}
}

func TestWhatSlackRefusesIsRefused(t *testing.T) {
	s, api := start(t)
	post := func(channel string, blocks ...slack.Block) error {
		_, _, err := api.PostMessage(channel, slack.MsgOptionText("text", false), slack.MsgOptionBlocks(blocks...))
		return err
	}
	button := slack.NewButtonBlockElement("a", "", plain("A"))
	many := make([]slack.Block, 51)
	for i := range many {
		many[i] = slack.NewDividerBlock()
	}
	_, wrongToken := slack.New("xoxb-wrong", slack.OptionAPIURL(s.APIURL)).AuthTest()
	s.SetScopes("chat:write")
	_, noScope := api.GetUserInfo(sandbox.Alice)
	for name, c := range map[string]struct {
		err  error
		want string
	}{
		"51 blocks":          {post(sandbox.General, many...), "invalid_blocks"},
		"a long section":     {post(sandbox.General, slack.NewSectionBlock(plain(strings.Repeat("あ", 3001)), nil, nil)), "invalid_blocks"},
		"an empty header":    {post(sandbox.General, slack.NewHeaderBlock(plain(""))), "invalid_blocks"},
		"a doubled action":   {post(sandbox.General, slack.NewActionBlock("", button, button)), "invalid_blocks"},
		"an unjoined place":  {post(sandbox.Unjoined), "not_in_channel"},
		"an unknown place":   {post(sandbox.Secret), "channel_not_found"},
		"a wrong token":      {wrongToken, "invalid_auth"},
		"a scope that lacks": {noScope, "missing_scope"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", name, c.err, c.want)
		}
	}
	must(t, post(sandbox.General, slack.NewSectionBlock(plain(strings.Repeat("あ", 3000)), nil, nil)))

	s.Hook(func(sandbox.Call) sandbox.Fault { return sandbox.Fault{RetryAfter: 2 * time.Second} })
	if limited, ok := errors.AsType[*slack.RateLimitedError](post(sandbox.General)); !ok || limited.RetryAfter != 2*time.Second {
		t.Errorf("an injected 429 gave %v", limited)
	}
}
