package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/thread"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/phrase"
)

var (
	outlineComing = denial{
		En: "The outline is still being made, so I did not start. Approve it once it appears.",
		Ja: "構成案を作成中のため、まだ開始していません。表示されてから承認してください。"}
	outlineOld = denial{
		En: "There is a newer outline, so I did not start. Read that one, and approve it there.",
		Ja: "より新しい構成案があるため、開始していません。最新の構成案を確認して承認してください。"}
	alreadyApproved = denial{
		En: "The outline is already approved. Mention me to ask for a change.",
		Ja: "構成案は承認済みです。変更はメンションで依頼してください。"}
	tooLateToCancel = denial{
		En: "The outline is already approved. While I am working, Stop on the thread's first message ends the work.",
		Ja: "構成案は承認済みです。作業中なら、スレッド先頭の「停止」で止められます。"}
	wasCancelled = denial{
		En: "This research was cancelled. Start it again with the command.",
		Ja: "この調査はキャンセルされています。コマンドでやり直してください。"}
	needsRetry  = denial{En: "This research failed. Press Retry first.", Ja: "この調査は失敗しています。先に「再試行」を押してください。"}
	notRunning  = denial{En: "Nothing is running here any more.", Ja: "実行中の作業はありません。"}
	notFailed   = denial{En: "That has already been retried.", Ja: "すでに再試行されています。"}
	noReportYet = denial{En: "There is no finished report here.", Ja: "完成したレポートがありません。"}
	refreshing  = denial{En: "A refresh is already under way.", Ja: "すでに更新中です。"}

	sharing   = phrase.Text{En: "Sharing the report into %s.", Ja: "レポートを %s に共有します。"}
	filesKept = phrase.Text{
		En: "I will use that file from now on. Mention me to say what to do with it.",
		Ja: "以後このファイルも参照します。してほしいことをメンションで伝えてください。"}
	startedApart = phrase.Text{En: "The report gets a thread of its own in %s.", Ja: "レポートは %s の新しいスレッドで作成します。"}
)

// An admitter decides whether an event is allowed, and tells its sender if it is not.
type admitter struct {
	access       *access
	gatekeeper   *gatekeeper
	surroundings surroundings
	watches      *watches
	threads      *thread.Reconciler
	notifier     *notifier
	store        research.SharedState
	log          *slog.Logger
}

// admitPatience is how long an event may wait on a failing Slack before its sender is told.
const admitPatience = 3 * time.Second

// Admit implements research.Frontend. It runs after the acknowledgement, so it has time to ask Slack who the sender is.
// A request is admitted only once Slack has taken its first post.
func (a *admitter) Admit(ctx context.Context, run research.Run, event *research.Event) (bool, error) {
	a.threads.Observe(run.ID, *event)
	if event.Kind == research.EventDue {
		err := a.watches.vet(ctx, run, event)
		return err == nil, err
	}
	if event.By == "" { // It comes from the operator, or from the bot itself.
		return true, nil
	}
	var err error
	posted := true
	language := run.Language
	if event.Kind == research.EventStart {
		language = cmp.Or(event.Request.Language, languageOf(event.Request.Topic))
		err = a.admitStart(ctx, event.Request)
		if err == nil {
			posted, err = a.threads.Begin(ctx, research.Run{ID: run.ID, Request: *event.Request, Language: language, Created: event.At})
		}
	} else {
		err = a.admitAction(ctx, run, event)
	}
	switch {
	case errors.As(err, new(denial)) || api.Refusal(err) != "" || errors.Is(err, research.ErrFull):
		a.log.Info("refused", "run", run.ID, "action", event.Kind, "by", event.By, "reason", err)
		a.tell(ctx, run, event, api.ContentOf(a.notifier.reason(err, language)))
		return false, nil
	case err != nil:
		a.tellOfDelay(ctx, run, event, err, language)
		return false, err
	case !posted:
		return false, nil
	case event.Kind == research.EventShare:
		a.tell(ctx, run, event, say(language, sharing, blocks.Channel(event.Channel)))
	case event.Kind == research.EventMessage && event.Text == "" && len(event.Attachments) > 0 && !run.Approved.IsZero():
		a.tell(ctx, run, event, say(language, filesKept))
	case event.Kind == research.EventStart && event.Request.Place.Thread == "" && event.Request.Kind != research.KindNote:
		to := a.sender(ctx, run, event)
		if to.Thread != "" {
			a.tell(ctx, run, event, say(language, startedApart, blocks.Channel(to.Channel)))
		}
	}
	a.log.Info("admitted", "run", run.ID, "action", event.Kind, "by", event.By)
	return true, nil
}

func (a *admitter) admitStart(ctx context.Context, request *research.Request) error {
	who, err := a.access.person(ctx, request.Requester)
	if err != nil {
		return err
	}
	id := request.Place.Channel
	c, err := a.access.channel(ctx, id)
	if err != nil {
		return err
	}
	if err := a.access.usable(id, c); err != nil {
		return err
	}
	if !who.fullMember() {
		return notAMember
	}
	request.Place.Private = !c.Public
	if request.Place.Private {
		if err := a.access.maySee(ctx, who, research.Run{Request: *request}, id); err != nil {
			return err
		}
	}
	if err := a.access.enter(ctx, id, c); err != nil {
		return err
	}
	return a.surroundings.complete(ctx, request)
}

func (a *admitter) admitAction(ctx context.Context, run research.Run, event *research.Event) error {
	if event.Kind == research.EventDelete && run.Request.Kind != research.KindNote { // A note is the whole channel's.
		return a.timely(ctx, run, event)
	}
	if haltsOwnWatch(run, *event) {
		return nil
	}
	if err := a.access.maySteer(ctx, event.By, run); err != nil {
		return err
	}
	who, err := a.access.person(ctx, event.By)
	if err != nil {
		return err
	}
	event.Zone = who.Zone
	// A channel may have been opened to outsiders since the run began.
	if event.Kind != research.EventStop && event.Kind != research.EventDelete {
		c, err := a.access.channel(ctx, run.Request.Place.Channel)
		if err := cmp.Or(err, a.access.usable(run.Request.Place.Channel, c)); err != nil {
			return err
		}
	}
	if err := a.timely(ctx, run, event); err != nil || event.Kind != research.EventShare {
		return err
	}
	return a.admitShare(ctx, run, event)
}

// refusals words the engine's. One that is not here needs no explanation, and the engine ignores its event.
var refusals = map[engine.Refusal]error{
	engine.WasCancelled:    wasCancelled,
	engine.AlreadyApproved: alreadyApproved,
	engine.NeedsRetry:      needsRetry,
	engine.OutlineComing:   outlineComing,
	engine.OutlineOld:      outlineOld,
	engine.TooLateToCancel: tooLateToCancel,
	engine.NotRunning:      notRunning,
	engine.NotFailed:       notFailed,
	engine.NoReportYet:     noReportYet,
	engine.Refreshing:      refreshing,
	engine.AlreadyDecided:  alreadyDecided,
	engine.NotYourSearches: notYourSearches,
	engine.NoWatch:         denial(view.NoWatch),
	engine.NotTheWatcher:   denial(view.NotTheWatcher),
	engine.NotTheRequester: requesterDeletes,
}

// timely explains an action that the run has moved past, or has not reached.
func (a *admitter) timely(ctx context.Context, run research.Run, event *research.Event) error {
	meant := engine.Interpret(run, *event)
	if refusal := engine.Refuse(run, meant); refusal != engine.Allowed {
		return refusals[refusal]
	}
	if event.Kind != research.EventMessage || meant.Kind != research.EventApprove {
		return nil
	}
	// A typed approval names no version, so it counts only for an outline that its author can have read.
	newest := run.Outline().Version
	ledger, err := a.threads.LedgerOf(ctx, run.ID)
	switch {
	case err != nil:
		return err
	case !ledger.MayBePosted(view.OutlineKey(newest)):
		return outlineComing
	case api.TimeOf(ledger.Timestamp(view.OutlineKey(newest))).After(event.At):
		return outlineOld
	}
	return nil
}

func (a *admitter) admitShare(ctx context.Context, run research.Run, event *research.Event) error {
	private, err := a.access.mayShare(ctx, event.By, run)
	if err != nil {
		return err
	}
	if private && event.Version != run.Report.Version {
		return unconfirmed
	}
	destination, err := a.access.freshChannel(ctx, event.Channel)
	if err := cmp.Or(err, a.access.usable(event.Channel, destination)); err != nil {
		return err
	}
	if member, err := a.access.member(ctx, event.Channel, event.By); !member {
		return cmp.Or[error](err, notInDestination)
	}
	if err := a.gatekeeper.mayShareInto(ctx, run, event.Channel, event.By); err != nil {
		return err
	}
	return a.access.enter(ctx, event.Channel, destination)
}

// tell answers an event's sender, once, where they are looking.
func (a *admitter) tell(ctx context.Context, run research.Run, event *research.Event, n api.Content) {
	if a.notifier.firstAnswer(ctx, run.ID+"/"+event.ID+"/"+event.By) {
		a.notifier.send(ctx, a.sender(ctx, run, event), n)
	}
}

// tellOfDelay tells an event's sender, once, that it has been held up for a while by Slack's errors.
func (a *admitter) tellOfDelay(ctx context.Context, run research.Run, event *research.Event, cause error, language string) {
	if time.Since(event.At) < admitPatience || errors.As(cause, new(*research.Problem)) { // Slack's errors are no Problems.
		return
	}
	// Unlike firstAnswer, this says nothing if the store fails, since the event is offered again and again.
	times, err := a.store.Add(ctx, "slack/delayed/"+run.ID+"/"+event.ID, 1, time.Hour)
	if err == nil && times == 1 {
		to := a.sender(ctx, run, event)
		a.notifier.send(ctx, to, say(language, view.SlackFailing, blocks.Channel(to.Channel)))
	}
}

// sender returns who sent an event, and where they are looking.
func (a *admitter) sender(ctx context.Context, run research.Run, event *research.Event) recipient {
	if event.Kind == research.EventStart {
		return a.notifier.requester(ctx, run.ID, *event.Request)
	}
	ledger, _ := a.threads.LedgerOf(ctx, run.ID) // Without it, the answer goes to the channel.
	place := run.Request.Place
	return recipient{User: event.By, Channel: place.Channel, Thread: cmp.Or(place.Thread, ledger.Root())}
}
