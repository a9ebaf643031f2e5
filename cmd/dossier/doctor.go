package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo/parallel"

	"dossier/bot"
	"dossier/research"
)

// doctorTime leaves a local model server time to load its weights.
const doctorTime = 90 * time.Second

type doctorCmd struct {
	Live string `placeholder:"CHANNEL" help:"Also post, edit and delete each kind of message and file in this channel (name or ID)."`
}

// A finding is one line of the doctor's report.
type finding struct{ mark, subject, text string }

// The marks. A note is worth reading, and a warning names a risk. Neither fails anything.
const (
	markOK   = "ok"
	markNote = "note"
	markWarn = "warn"
	markFail = "FAIL"
)

func outcome(subject string, err error, fine string) finding {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return finding{markFail, subject, "It did not answer in time: check its address, and that it is running."}
	case err != nil:
		return finding{markFail, subject, sentence(err)}
	}
	return finding{markOK, subject, fine}
}

// Run examines everything at once, and each thing by itself, so that one fault hides no other.
func (c doctorCmd) Run(s *session) (err error) {
	ctx, cancel := context.WithTimeout(s.ctx, doctorTime)
	defer cancel()
	var pending []chan []finding
	examineSlack := func(ctx context.Context) []finding { return s.examineSlack(ctx, c.Live) }
	for _, examine := range []func(context.Context) []finding{examineSlack, s.examineStore, s.examineModel, s.examineSources} {
		findings := make(chan []finding, 1)
		pending = append(pending, findings)
		go func() { findings <- examine(ctx) }()
	}
	for _, findings := range pending {
		for _, f := range <-findings {
			fmt.Fprintf(s.Redact(s.out), "%-4s  %-10s  %s\n", f.mark, f.subject, f.text)
			if f.mark == markFail {
				err = errReported
			}
		}
	}
	return err
}

// quiet is the log of things whose faults the doctor reports itself.
func quiet() *slog.Logger { return slog.New(slog.DiscardHandler) }

// examineSlack writes nothing, unless it is given a channel.
func (s *session) examineSlack(ctx context.Context, channel string) []finding {
	if s.BotToken == "" && s.AppToken == "" && channel == "" {
		const noTokens = "No tokens are set. Only 'dossier serve' needs them, and 'dossier manifest' says where to get them."
		return []finding{{markNote, "slack", noTokens}}
	}
	err := s.checkTokens()
	if err == nil {
		err = bot.Probe(ctx, s.slackConfig())
	}
	findings := []finding{outcome("slack", err, "Both tokens work, and the bot has its scopes.")}
	if err != nil || channel == "" {
		return findings
	}
	trials, err := bot.TryWrites(ctx, s.slackConfig(), channel)
	if err != nil {
		return append(findings, outcome("slack", err, ""))
	}
	for _, trial := range trials {
		f := outcome("slack", trial.Err, "Slack took every step.")
		f.text = trial.Kind + ": " + strings.ReplaceAll(f.text, "\n", "; ")
		findings = append(findings, f)
	}
	return findings
}

func (s *session) examineStore(ctx context.Context) []finding {
	store, err := s.Store(ctx, quiet())
	if err != nil {
		return []finding{outcome("store", err, "")}
	}
	defer store.Close()
	kind := "Redis"
	if s.RedisURL == "" {
		kind = "The SQLite file"
	}
	findings := []finding{outcome("store", store.Ping(ctx), kind+" takes writes.")}
	for _, warning := range store.Warnings(ctx) {
		findings = append(findings, finding{markWarn, "store", warning})
	}
	return findings
}

func (s *session) examineModel(ctx context.Context) []finding {
	model, err := s.OpenModel(nil, quiet())
	switch {
	case err != nil:
		return []finding{outcome("model", err, "")}
	case model != nil:
		findings := []finding{outcome("model", model.Probe(ctx), "The models exist and give structured output.")}
		writer, fast := model.Prices()
		if writer == (research.Price{}) || fast == (research.Price{}) {
			const unpriced = "Its price is unknown, so caps count tokens and not dollars. DOSSIER_PRICE sets it."
			findings = append(findings, finding{markNote, "model", unpriced})
		}
		return findings
	case s.Model == "" && s.BotToken != "":
		return []finding{outcome("model", errNoModel, "")}
	}
	return []finding{{markNote, "model", digestsOnly}}
}

func (s *session) examineSources(context.Context) (findings []finding) {
	sources, err := s.OpenSources(nil, nil, quiet())
	if err != nil {
		return []finding{outcome("sources", err, "")}
	}
	defer sources.Close()
	// A first index may take longer than a service is given to answer, so the time for the probes starts after it.
	if err := s.indexHere(sources, "en"); err != nil {
		return []finding{outcome("sources", err, "")}
	}
	ctx, cancel := context.WithTimeout(s.ctx, doctorTime)
	defer cancel()
	public, private := sources.Library.Providers()
	findings = parallel.Map(slices.Concat(public, private), func(name string, _ int) finding {
		fine := "It answers a search."
		if slices.Contains(private, name) {
			fine += " Its audience is " + strings.Join(sources.Library.Access(name).Audience, ", ") + "."
		}
		return outcome(name, sources.Library.Probe(ctx, name), fine)
	})
	for _, server := range sources.Servers {
		if !slices.Contains(private, server.Name) {
			findings = append(findings, finding{markWarn, server.Name, "It is not used, because DOSSIER_SOURCES leaves it out."})
		}
	}
	if slices.Contains(public, "wikipedia") && cmp.Or(s.Contact, s.WikipediaURL) == "" {
		const rationed = "It allows only about 10 requests a minute until DOSSIER_CONTACT is your email address or URL."
		findings = append(findings, finding{markNote, "wikipedia", rationed})
	}
	for _, line := range unreadLines(sources) {
		findings = append(findings, finding{markNote, "docs", line})
	}
	return findings
}
