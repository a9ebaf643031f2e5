package engine_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/engine"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

func TestReportsAreFoundByWordsAndByASimilarTopic(t *testing.T) {
	w := newWorld(t)
	english := w.report(research.Quick).ID
	japanese := w.drive(w.start(research.Request{Topic: sourcetest.JapaneseTopic, Depth: research.Quick, AutoApprove: true})).ID
	for query, want := range map[string]string{"": fmt.Sprint([]string{japanese, english}), "TIDAL": "[" + english + "]", "潮力": "[" + japanese + "]", "quokka": "[]"} {
		var ids []string
		for _, e := range must(w.engine.Find(t.Context(), query, nil, 0))(t) {
			ids = append(ids, e.ID)
		}
		if fmt.Sprint(ids) != want {
			t.Errorf("Find(%q) = %v, want %s", query, ids, want)
		}
	}
	hidden := func(research.Entry) bool { return false }
	for _, c := range []struct {
		topic   string
		visible func(research.Entry) bool
		want    bool
	}{{"Tidal Power?", nil, true}, {"tidal power", hidden, false}, {"solar power", nil, false}, {"tidal power and fish in Norway", nil, false}} {
		if _, found, err := w.engine.Similar(t.Context(), c.topic, c.visible); found != c.want || err != nil {
			t.Errorf("Similar(%q) = %v, %v", c.topic, found, err)
		}
	}
}

// BenchmarkFind lists and searches 10,000 stored reports: in a bot that is running, and in a new process.
func BenchmarkFind(b *testing.B) {
	for name, config := range map[string]store.Config{"sqlite": {DataDir: b.TempDir()}, "redis": {RedisURL: storetest.RedisURL(b)}} {
		s := storetest.Open(b, config)
		for i := range 10_000 {
			id := fmt.Sprint("run", i)
			entry := must(json.Marshal(struct {
				research.Entry
				Terms string `json:"terms"`
			}{research.Entry{
				ID: id, Kind: research.KindResearch, Status: research.Done, Topic: "The costs of tidal power at site " + id, Title: "Tidal power at " + id,
				Answer: "Electricity from the tides cost 178 crowns per megawatt-hour in 2025.", Requester: fmt.Sprint("U", i%50), Created: time.Unix(int64(i), 0),
			}, " 178 2025 cost crown electr environ histori megawatt outlook power " + id + " site technolog tidal tide "}))(b)
			if err := s.Create(b.Context(), id, false, "start", []byte("{}")); err != nil {
				b.Fatal(err)
			}
			if err := s.Put(b.Context(), must(s.Claim(b.Context(), id, time.Hour))(b), map[string][]byte{research.EntryKey: entry}); err != nil {
				b.Fatal(err)
			}
		}
		warm := engine.New(engine.Config{Store: s})
		must(warm.Find(b.Context(), "", nil, 1))(b)
		for use, query := range map[string]string{"list": "", "search": "tidal costs run77", "new-process": "tidal costs run77"} {
			b.Run(name+"/"+use, func(b *testing.B) {
				for finder := warm; b.Loop(); {
					if use == "new-process" {
						finder = engine.New(engine.Config{Store: s})
					}
					if len(must(finder.Find(b.Context(), query, func(e research.Entry) bool { return e.Requester == "U27" }, 20))(b)) == 0 {
						b.Fatal("nothing found")
					}
				}
			})
		}
	}
}
