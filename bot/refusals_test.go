package bot

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/check"
	"dossier/research/engine"
	"dossier/store"
)

// everyMethodsErrors and ownErrors are the error codes in Slack's reference for the methods that write.
const everyMethodsErrors = `access_denied accesslimited account_inactive deprecated_endpoint ekm_access_denied enterprise_is_restricted
	fatal_error internal_error invalid_arg_name invalid_arguments invalid_array_arg invalid_auth invalid_charset invalid_form_data
	invalid_post_type is_bot method_deprecated missing_post_type missing_scope no_permission not_allowed_token_type not_authed
	org_login_required ratelimited request_timeout service_unavailable team_access_not_granted team_added_to_org token_expired
	token_revoked two_factor_setup_required unknown_method`

var ownErrors = map[string]string{
	"chat.postMessage": `app_access_restricted as_user_not_supported attachment_payload_limit_exceeded cannot_reply_to_message
		channel_not_found draft_already_deleted draft_already_sent draft_has_conflict draft_not_found duplicate_channel_not_found
		duplicate_message_not_found invalid_blocks invalid_blocks_format invalid_metadata_format invalid_metadata_schema is_archived
		markdown_text_conflict message_limit_exceeded messages_tab_disabled metadata_must_be_sent_from_app metadata_too_large
		missing_file_data msg_blocks_too_long no_text not_in_channel rate_limited restricted_action
		restricted_action_non_threadable_channel restricted_action_read_only_channel restricted_action_thread_locked
		restricted_action_thread_only_channel send_on_behalf_not_allowed slack_connect_canvas_sharing_blocked
		slack_connect_file_link_sharing_blocked slack_connect_lists_sharing_blocked team_not_found too_many_attachments
		too_many_contact_cards`,
	// message_not_found is left out: it means that a person deleted the message, and needs no notice.
	"chat.update": `as_user_not_supported block_mismatch blocked_file_type cant_broadcast_message cant_update_message channel_not_found
		edit_window_closed external_channel_migrating file_deleted file_is_deleted file_not_found file_share_limit_reached
		invalid_attachments invalid_blocks invalid_blocks_format invalid_metadata_format invalid_metadata_schema is_inactive
		markdown_text_conflict max_file_sharing_exceeded message_limit_exceeded metadata_must_be_sent_from_app metadata_too_large
		msg_too_long no_dual_broadcast_content_update no_text posting_to_channel_denied slack_connect_blocked_file_type
		slack_connect_canvas_sharing_blocked slack_connect_clip_sharing_blocked slack_connect_file_link_sharing_blocked
		slack_connect_file_upload_sharing_blocked streaming_state_conflict team_not_found too_many_attachments unable_to_share_files
		update_failed`,
	// The deletions leave out the codes which say that the thing is already gone.
	"chat.delete":  `cant_delete_message channel_not_found`,
	"files.delete": `cant_delete_file delete_not_allowed file_deleting_disabled`,
	"chat.postEphemeral": `cannot_reply_to_message channel_not_found invalid_attachments invalid_blocks invalid_blocks_format is_archived
		markdown_text_conflict message_limit_exceeded messages_tab_disabled msg_too_long no_text not_in_channel restricted_action
		too_many_attachments user_not_in_channel`,
	"files.getUploadURLExternal": `alt_txt_too_large file_type_not_allowed file_upload_size_restricted file_uploads_disabled
		file_uploads_except_images_disabled missing_argument snippet_too_large storage_limit_reached unknown_snippet_type unknown_subtype`,
	"files.completeUploadExternal": `channel_not_found channels_limit_exceeded file_not_found file_type_not_allowed file_update_failed
		file_uploads_except_images_disabled invalid_blocks invalid_channel not_in_channel posting_to_channel_denied`,
	"conversations.join": `channel_is_limited_access channel_not_found is_archived method_not_supported_for_channel_type too_many_members`,
	"views.open":         `duplicate_external_id exchanged_trigger_id expired_trigger_id invalid_trigger_id view_too_large`,
	// not_found is left out: it means that the person closed the modal.
	"views.update":  `duplicate_external_id hash_conflict view_too_large`,
	"views.publish": `duplicate_external_id hash_conflict missing_profile_id not_enabled not_implemented view_too_large`,
}

// A rehearsal is the real bot against the sandbox, with the test in the place of a run's owner. No model is needed, so it is quick.
type rehearsal struct {
	*sandboxtest.Workspace
	t      *testing.T
	bot    *Bot
	run    research.Run
	ledger memoryLedger
}

type memoryLedger map[string][]byte

func (l memoryLedger) Get(key string) []byte              { return l[key] }
func (l memoryLedger) Link(context.Context, string) error { return nil }
func (l memoryLedger) Held(context.Context) error         { return nil }
func (l memoryLedger) Put(_ context.Context, key string, value []byte) error {
	l[key] = value
	return nil
}

// ampleStore never runs out of edits, so that rehearsals can share it.
type ampleStore struct{ research.Store }

func (ampleStore) Take(context.Context, string, time.Duration, int) (time.Duration, error) {
	return 0, nil
}

// start offers the bot the request, as often as the engine would in a few seconds.
func (r *rehearsal) start() {
	event := research.Event{ID: "start", Kind: research.EventStart, By: r.run.Request.Requester, At: r.run.Created, Request: &r.run.Request}
	for range 3 {
		if _, err := r.bot.Admit(r.t.Context(), research.Run{ID: r.run.ID}, &event); err == nil {
			return
		}
	}
}

// show gives the run a status, and makes as many passes as the engine would in a few seconds.
func (r *rehearsal) show(status research.Status) {
	r.run.Status = status
	for range 20 {
		again, err := r.bot.Show(r.t.Context(), r.run, r.ledger)
		if again == 0 && err == nil {
			return
		}
	}
}

func (r *rehearsal) showFinished() {
	section := research.Section{ID: "s1", Title: "Tides", Blocks: []check.Block{{Kind: check.Heading, Title: "Spring tides"}}}
	r.run.Report = research.Report{Title: topic, Version: 1, Sections: []research.Section{section}}
	r.run.Finished = time.Now()
	r.show(research.Done)
}

func (r *rehearsal) click(action string) {
	in := &interaction{Type: slack.InteractionTypeBlockActions, Actions: []slack.BlockAction{{ActionID: action}}}
	in.User.ID = r.run.Request.Requester
	in.TriggerID = "1.trigger"
	in.View.ID = "V1"
	r.bot.socket.buttons.onInteraction(r.t.Context(), in).then(r.t.Context())
}

func TestEveryRefusalOfEveryWriteEndsInANotice(t *testing.T) {
	t.Parallel()
	base := newTeam(t, store.Config{DataDir: t.TempDir()})
	base.away()
	shared := ampleStore{base.bot.config.Store}
	nothing := func(*rehearsal) {}
	started := func(r *rehearsal) {
		r.start()
		r.show(research.Working)
	}
	finished := func(r *rehearsal) {
		started(r)
		r.showFinished()
		r.Await(general, hasFile(".md"))
	}
	deleteRun := func(r *rehearsal) { r.show(research.Deleted) }

	// Each write is refused for as long as it is tried, in its channel. A direct message to the requester still works.
	for _, write := range []struct {
		name, method string
		before, do   func(*rehearsal)
	}{
		{"the first post", "chat.postMessage", nothing, (*rehearsal).start},
		{"a reply", "chat.postMessage", started, (*rehearsal).showFinished},
		{"an edit", "chat.update", started, (*rehearsal).showFinished},
		{"the start of an upload", "files.getUploadURLExternal", started, (*rehearsal).showFinished},
		{"the end of an upload", "files.completeUploadExternal", started, (*rehearsal).showFinished},
		{"deleting a message", "chat.delete", finished, deleteRun},
		{"deleting a file", "files.delete", finished, deleteRun},
		{"joining", "conversations.join", func(r *rehearsal) { r.run.Request.Place.Channel = sandbox.Unjoined }, (*rehearsal).start},
		{"a notice", "chat.postEphemeral", func(r *rehearsal) { r.run.Request.Place.Channel = sandbox.Shared }, (*rehearsal).start},
		{"a modal", "views.open", nothing, func(r *rehearsal) { r.click(view.Evidence) }},
		{"a modal's next page", "views.update", nothing, func(r *rehearsal) { r.click(view.Next) }},
		{"the Home tab", "views.publish", nothing, func(r *rehearsal) { r.click(view.Search) }},
	} {
		for _, code := range strings.Fields(ownErrors[write.method] + " " + everyMethodsErrors) {
			t.Run(write.name+"/"+code, func(t *testing.T) {
				t.Parallel()
				r := newRehearsal(t, base.engine, shared)
				write.before(r)
				user := r.run.Request.Requester
				r.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
					if call.Method == write.method && call.Params.Get("channel") != user {
						fault.Error = code
					}
					return fault
				})
				write.do(r)

				if !slices.ContainsFunc(r.Calls(write.method), func(call sandbox.Call) bool { return call.Injected }) {
					t.Fatal("the write was never made")
				}
				channel := r.run.Request.Place.Channel
				personal := slices.Concat(r.Find(sandbox.DM(user)), r.Find(channel, onlyFor(user)))
				inThread := r.Find(channel, public, says("does not let me attach"))
				if len(personal) > 1 || len(personal)+len(inThread) == 0 {
					t.Fatalf("want one notice, or one for each file:\n%s%s", r.Transcript(channel), r.Transcript(sandbox.DM(user)))
				}
				notice := slices.Concat(personal, inThread)[0].String()
				explanations := []string{code, "keeps failing", "invite me with /invite", "other organisations"}
				if !slices.ContainsFunc(explanations, func(words string) bool { return strings.Contains(notice, words) }) {
					t.Errorf("the notice names no cause: %s", notice)
				}
			})
		}
	}
}

// newRehearsal makes a workspace, and a request by somebody new to the shared store.
func newRehearsal(t *testing.T, engine *engine.Engine, shared research.Store) *rehearsal {
	w := sandboxtest.New(t)
	w.Patience = 5 * time.Second
	id := research.NewID()
	user := "U" + strings.ToUpper(id)
	w.AddUser(sandbox.User{ID: user})
	w.AddChannel(sandbox.Channel{ID: general, Members: []string{user, sandbox.BotUser}})
	w.AddChannel(sandbox.Channel{ID: sandbox.Shared, Shared: true, Members: []string{user, sandbox.BotUser}})
	w.AddChannel(sandbox.Channel{ID: sandbox.Unjoined, Members: []string{user}})
	b, err := New(t.Context(), Config{BotToken: w.BotToken, AppToken: w.AppToken, APIURL: w.APIURL, Engine: engine, Store: shared})
	must(t, err)
	t.Cleanup(b.slack.Close)
	request := research.Request{Kind: research.KindResearch, Topic: topic, Requester: user, Place: research.Place{Channel: general}}
	must(t, shared.Create(t.Context(), id, false, "start", []byte("{}")))
	run := research.Run{ID: id, Request: request, Language: "en", Created: time.Now().Add(-time.Minute)}
	return &rehearsal{Workspace: w, t: t, bot: b, run: run, ledger: memoryLedger{}}
}

func (w *team) changeGeneral(c sandbox.Channel) {
	c.ID = general
	c.Members = []string{alice, bob, sandbox.BotUser}
	w.AddChannel(c)
}

func TestNothingIsSpentWhereTheBotCannotPost(t *testing.T) {
	converse(t, func(w *team) {
		w.changeGeneral(sandbox.Channel{ReadOnly: true})
		w.Do(w.Command(alice, general, topic+" --yes"))
		w.Await(general, onlyFor(alice), says("nothing was spent"), says("restricted_action_read_only_channel"), says("another channel"))
		w.Say(sandbox.Post{User: bob, Channel: general, Text: mention + "潮力発電とは何ですか"})
		w.Await(general, onlyFor(bob), says("費用は発生していません"))
		w.away()
		if len(w.model.Requests()) > 0 || w.sentOut() != "" {
			w.t.Errorf("%d model calls, and these searches: %s", len(w.model.Requests()), w.sentOut())
		}
	})
}

func TestRunStopsWhenNobodyCanSeeIt(t *testing.T) {
	for code, change := range map[string]sandbox.Channel{"is_archived": {Archived: true}, "non_threadable": {NoThreads: true}} {
		t.Run(code, func(t *testing.T) {
			converse(t, func(w *team) {
				release := w.hold("plan")
				w.Do(w.Command(alice, general, topic))
				root := w.Await(general, has(view.Stop))
				w.changeGeneral(change)
				release()
				w.Until("a notice", func() bool {
					return len(slices.Concat(w.Find(general, says(code)), w.Find(sandbox.DM(alice), says(code)))) > 0
				})
				w.wantText("the notice", w.Transcript(general)+w.Transcript(sandbox.DM(alice)), "I stopped the work")
				w.eventually("the run to end", func() bool { return w.runOf(root).Status == research.Cancelled })
			})
		})
	}
}

func TestNoticeArrivesWhenEveryMethodIsRefused(t *testing.T) {
	converse(t, func(w *team) {
		w.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
			if call.Method != "response_url" {
				fault.Error = "token_revoked"
			}
			return fault
		})
		w.Do(w.Command(alice, general, topic))
		w.Await(general, onlyFor(alice), says("token_revoked"), says("dossier doctor"))
	})
}

func TestRefusedSectionsArriveInAPlainerForm(t *testing.T) {
	for name, c := range map[string]struct {
		refuses        func(blocks string) bool
		links, buttons bool
	}{
		"no headers": {func(blocks string) bool { return strings.Contains(blocks, `"header"`) }, true, true},
		"no links":   {func(blocks string) bool { return strings.Contains(blocks, `"link"`) }, false, true},
		"no blocks":  {func(blocks string) bool { return blocks != "[]" }, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			converse(t, func(w *team) {
				w.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
					if call.Params.Has("blocks") && c.refuses(call.Params.Get("blocks")) {
						fault.Error = "invalid_blocks"
					}
					return fault
				})
				w.Do(w.Command(alice, general, quickTopic+" --yes"))
				w.Await(general, hasFile(".md"))
				root := w.Await(general, says("The report is in the thread"))
				var tag api.Tag
				must(w.t, json.Unmarshal(root.Metadata.Payload, &tag))
				run, err := w.engine.Run(w.t.Context(), tag.Run)
				must(w.t, err)
				var shown, sent string
				for _, m := range w.Find(general, under(root)) {
					shown += m.String()
					sent += string(m.Blocks.JSON)
				}
				for _, claim := range run.Report.Claims() {
					w.wantText("the thread", shown, claim.Text)
				}
				if strings.Contains(sent, `"link"`) != c.links || strings.Contains(sent, `"button"`) != c.buttons {
					w.t.Errorf("want links: %v, and buttons: %v, in %s", c.links, c.buttons, sent)
				}
				w.wantEachOnce(general)
				w.wantCount(0, "notices", general, onlyFor(alice))
			})
		})
	}
}

func TestSectionThatIsTooLongIsDividedAndKeptUpToDate(t *testing.T) {
	t.Parallel()
	base := newTeam(t, store.Config{DataDir: t.TempDir()})
	base.away()
	r := newRehearsal(t, base.engine, ampleStore{base.bot.config.Store})
	r.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
		if len(call.Params.Get("blocks")) > 5000 {
			fault.Error = "msg_blocks_too_long"
		}
		return fault
	})
	r.start()
	r.run.Finished = time.Now()
	for _, c := range []struct{ paragraphs, messages int }{{8, 4}, {6, 3}} {
		section := research.Section{ID: "s1", Title: "Tides"}
		var want []string
		for i := range c.paragraphs {
			want = append(want, fmt.Sprintf("Part-%d-of-%d", i, c.paragraphs))
			section.Blocks = append(section.Blocks, check.Block{Kind: check.Heading, Title: want[i] + strings.Repeat(" tide", 220)})
		}
		r.run.Report = research.Report{Title: topic, Version: 1, Sections: []research.Section{section}}
		r.show(research.Done)
		got := regexp.MustCompile(`Part-\S+`).FindAllString(r.Transcript(general), -1)
		messages := len(r.Find(general, says("Part-")))
		if !slices.Equal(got, want) || messages != c.messages {
			t.Errorf("%d messages hold %v, want %d with %v", messages, got, c.messages, want)
		}
	}
}

func TestEachFileStandsAlone(t *testing.T) {
	converse(t, func(w *team) {
		w.BanFileTypes("html")
		closing := w.report(general)
		w.Await(general, says(".html (file_type_not_allowed)"))
		w.wantCount(1, "Markdown files", general, hasFile(".md"))
		w.Do(w.Click(alice, closing, view.Delete))
		w.Until("the channel to be empty", func() bool { return len(w.Find(general, public)) == 0 })
	})
}

func TestRefusedBytesAreExplained(t *testing.T) {
	converse(t, func(w *team) {
		w.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
			if call.Method == "upload" {
				fault.Error = "invalid_upload"
			}
			return fault
		})
		w.Do(w.Command(alice, general, quickTopic+" --yes"))
		w.Await(general, says(".md (http_400)"))
	})
}

func TestRefusedShareIsExplainedToTheSharer(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(sandbox.Strategy)
		w.changeGeneral(sandbox.Channel{ReadOnly: true})
		w.Do(w.Click(bob, closing, view.Share))
		w.Do(w.Submit(bob, w.AwaitModal(bob, "Channel"), general))
		w.Until("a notice", func() bool {
			return len(slices.Concat(w.Find(sandbox.Strategy, onlyFor(bob), says("read_only")), w.Find(sandbox.DM(bob), says("read_only")))) > 0
		})
	})
}

func TestBlocksThatCannotBeDecodedDoNoHarm(t *testing.T) {
	const novel = `[{"type":"actions","elements":[{"type":"novel_picker"}]},{"type":"context","elements":[{"type":"novel_badge"}]}]`
	if json.Unmarshal([]byte(novel), new(slack.Blocks)) == nil {
		t.Fatal("slack-go can decode the sample, so it tests nothing")
	}
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		w.away()
		said, _ := w.Say(sandbox.Post{User: bob, Channel: general, Thread: outline.Thread, Text: "Add pricing", Blocks: novel, Unheard: true})
		w.boot()
		w.Await(general, says("Version 2"), has(view.Approve))
		w.Do(w.Shortcut(bob, said, view.Check))
		w.Until("the shortcut's modal", func() bool {
			modal, _ := w.Modal(bob)
			return modal.CallbackID == view.Check
		})
	})
}
