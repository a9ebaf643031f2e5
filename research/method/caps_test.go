package method

import (
	"testing"

	"dossier/research"
)

func TestACapInDollarsCutsSearchesBeforeReading(t *testing.T) {
	m := Method{Prices: Prices{
		Writer: research.Price{In: 2, Cached: 0.1, CacheWrite: 2.5, Out: 10}, Fast: research.Price{In: 0.1, Out: 0.5}, Search: 0.008,
	}}
	full := m.fullWorkload(research.Standard)
	within := func(usd float64) workload {
		return m.withinCaps(full, research.Assignment{Tokens: 10_000_000, USD: usd})
	}
	if w := within(5); w != full {
		t.Errorf("an ample cap left %+v", w)
	}
	w := within(0.5)
	if !w.capped || w.Turns*w.SectionTurns >= full.Turns*full.SectionTurns || w.Reading != full.Reading || w.Notebook < full.Notebook/2 {
		t.Errorf("half a dollar left %+v", w)
	}
	for _, usd := range []float64{0.15, 0.2, 0.3, 0.4, 0.6} {
		w := within(usd)
		if cost := m.forecast(w, w.maxSections, w.words).USD; cost > usd {
			t.Errorf("a cap of $%v is planned to cost $%v", usd, cost)
		}
	}
}
