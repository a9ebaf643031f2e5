package research

import (
	"context"
	"time"

	"dossier/research/evidence"
)

const (
	surveyPassages  = 24
	relatedSubjects = 3
)

func (j *job) brief() Brief {
	rec := j.record()
	_, sure := evidence.GuessLanguage(withoutLinks(rec.Request.Topic))
	return Brief{
		Topic: rec.Request.Topic, Language: rec.Language, Today: time.Now(),
		Guessed: !sure && rec.Request.Language == "" && len(rec.Outlines) == 0,
	}
}

// survey searches the topic as it was typed, so it waits for no model.
func (j *job) survey(ctx context.Context, from origin) (Results, error) {
	return j.lookup(ctx, j.topicLookup(from))
}

func (j *job) topicLookup(from origin) lookup {
	return lookup{queries: []string{j.record().Request.Topic}, origin: from, limit: surveyPassages * j.workload().appetite, vital: true}
}

// surveyRelated adds how pages on related subjects are organised. It is for
// work in the clean room, and the outline does not wait for it.
func (j *job) surveyRelated(ctx context.Context) (Results, error) {
	var topic, related Results
	err := together(
		func() (err error) {
			topic, err = j.survey(ctx, j.cleanRoom())
			return err
		},
		func() error {
			subjects, err := step(ctx, j, "relate", func(ctx context.Context) ([]string, error) {
				return j.config.Author.Relate(ctx, j.brief())
			})
			if err == nil {
				related, err = j.lookup(ctx, lookup{queries: first(subjects, relatedSubjects), origin: j.cleanRoom(), entity: true, optional: true})
			}
			return j.tolerate(err)
		})
	return merge(topic, related), err
}

// tolerate lets through what costs the report a part but need not end it: a
// cap, a stop, or a model that cannot do one task. An outage is not among
// them, because a retry can mend that.
func (j *job) tolerate(err error) error {
	if !isCause(err, CauseBudget, CauseStopped, CauseBadReply) {
		return err
	}
	if isCause(err, CauseBudget) {
		j.lack(Gap{Kind: GapBudget})
	}
	return nil
}
