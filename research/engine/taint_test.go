package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/source/sourcetest"
)

const canary = "zanzibarquill"

var secret = "# Tidal power offer " + canary + "\n\nThe vendor " + canary + " quotes 91 crowns per megawatt-hour for tidal power at the Kestrel Sound barrage. " +
	"Its tidal power costs, technology and history are confidential to " + canary + ". See https://127.0.0.1/" + canary + " for the designer."

func TestPrivateWordsReachNoProviderEvenIfTheModelRepeatsAllItSees(t *testing.T) {
	attached := []research.Attachment{{Name: "offer.md", Ref: secret}}
	for name, c := range map[string]struct {
		request research.Request
		docs    bool
	}{
		"folder":       {research.Request{Topic: sourcetest.Topic, AutoApprove: true}, true},
		"quick folder": {research.Request{Topic: sourcetest.Topic, AutoApprove: true, Depth: research.Quick}, true},
		"attachment":   {research.Request{Topic: sourcetest.Topic, AutoApprove: true, Attachments: attached}, false},
		"question":     {research.Request{Kind: research.KindAsk, Topic: sourcetest.Question}, true},
		"claim":        {research.Request{Kind: research.KindCheck, Topic: "Tidal power is sold to Atlantis"}, true},
		"conversation": {research.Request{Kind: research.KindAsk, Topic: sourcetest.Question, Attachments: []research.Attachment{{Name: "thread", Ref: secret, Conversation: true}}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, func(w *world) {
				if c.docs {
					withDocs(map[string]string{"offer.md": secret})(w)
				}
			})
			w.model.Echo()
			w.when("review", "", saying(`{"lookups":[{"section":1,"topic":"Who?","query":"`+canary+`"}]}`))
			id := w.start(c.request)
			run := w.drive(id)
			if run.Report.Version > 0 {
				w.say(id, "What does the vendor quote?")
				w.say(id, "add a section on vendors")
				w.say(id, "Where does the 91 crowns come from? It is out of date")
				w.exchange(id, research.Event{Kind: research.EventRefresh})
			}

			if !run.Private() || !strings.Contains(fmt.Sprint(w.model.Requests()), canary) {
				t.Fatalf("the run (%s, %v) never read the private text, so this proves nothing", run.Status, run.Problem)
			}
			if len(run.Queries) == 0 {
				t.Error("the web was not searched at all")
			}
			for _, r := range w.web.Requests() {
				if strings.Contains(strings.ToLower(fmt.Sprint(r)), canary) {
					t.Errorf("%s got %s %s", r.Provider, r.URL, r.Body)
				}
			}
		})
	}
}

func TestAMixedRunCitesBothAndStillHopsInPublic(t *testing.T) {
	w := newWorld(t, withDocs(map[string]string{"offer.md": secret}))
	private := 0
	sources := w.report(research.Standard).Report.Sources
	for _, s := range sources {
		if s.Private {
			private++
		}
	}
	if private != 1 || len(sources) < 5 {
		t.Errorf("%d of %d sources are private", private, len(sources))
	}
	answer := w.drive(w.start(research.Request{Kind: research.KindAsk, Topic: sourcetest.Question})).Answer
	if answer == nil || !strings.Contains(answer.Short.Text, sourcetest.Answer) {
		t.Errorf("answer = %+v", answer)
	}
}
