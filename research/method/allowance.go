package method

import (
	"time"

	"dossier/research"
)

const (
	// timeShare is how much of the cap on time a report is planned to take under a rate limit.
	// The forecast is rough, and people's questions draw on the same allowance.
	timeShare = 0.5
	// unhurried is the time under a rate limit beyond which a report is no longer arranged for speed.
	unhurried = 2 * time.Minute
	// floorShare is the least of its usual reading that a rate limit leaves a report. Below that, it takes longer instead.
	floorShare = 0.5
)

// allowances returns the rate limits that a run is planned for. They are fixed by its first outline.
func (m Method) allowances(run research.Run) research.Allowances {
	if len(run.Outlines) > 0 {
		return run.Outlines[0].Estimate.Allowances
	}
	return m.knownAllowances()
}

func (m Method) knownAllowances() research.Allowances {
	if m.Allowances == nil {
		return research.Allowances{}
	}
	return m.Allowances()
}

// within cuts a workload down until the allowances let it end in good time, or it has reached the floor.
func (w workload) within(allowances research.Allowances, timeCap time.Duration) workload {
	if w.waiting(allowances) <= unhurried {
		return w
	}
	w.slowed = true
	w.partWords *= 2 // each part reads the whole notebook, and many short ones are only for speed
	full := w
	for w.waiting(allowances).Seconds() > timeShare*timeCap.Seconds() {
		next := w
		demand := w.demand(w.maxSections, w.words)
		// A model whose limit hardly binds keeps its share of the reading.
		if demand.fast.timeWithin(allowances.Fast)+demand.cells.timeWithin(allowances.Fast) > unhurried {
			next.Reading = max(w.Reading*4/5, int(floorShare*float64(full.Reading)))
		}
		if demand.writer.timeWithin(allowances.Writer) > unhurried {
			next.Notebook = max(w.Notebook*4/5, int(floorShare*float64(full.Notebook)))
		}
		if next == w {
			break
		}
		w = next
	}
	// Reading less is no help against a limit on requests.
	if w.waiting(allowances) >= full.waiting(allowances) {
		return full
	}
	w.readsLess = true
	return w
}

// waiting forecasts the time that the allowances add to a report.
func (w workload) waiting(allowances research.Allowances) time.Duration {
	return w.demand(w.maxSections, w.words).timeWithin(allowances)
}

func (d demand) timeWithin(allowances research.Allowances) time.Duration {
	total := d.writer.timeWithin(allowances.Writer)
	for _, fast := range []calls{d.fast, d.judge, d.cells, d.cellJudge} {
		total += fast.timeWithin(allowances.Fast)
	}
	return total
}

// timeWithin is how long some calls of one size take, when each minute holds only a whole number of them.
func (c calls) timeWithin(allowance research.Allowance) time.Duration {
	perMinute := allowance.Requests
	if allowance.Tokens > 0 {
		byTokens := max(allowance.Tokens/(c.prompt+c.outputCap), 1)
		if perMinute == 0 || byTokens < perMinute {
			perMinute = byTokens
		}
	}
	if perMinute == 0 {
		return 0
	}
	return time.Duration(c.count) * time.Minute / time.Duration(perMinute)
}

// ReportsAtOnce implements research.Rationed, for reports of the standard depth.
func (m Method) ReportsAtOnce(timeCap time.Duration) int {
	allowances := m.knownAllowances()
	w := m.fullWorkload(research.Standard).within(allowances, timeCap)
	if !w.slowed {
		return 0
	}
	return max(int(timeShare*timeCap.Seconds()/w.waiting(allowances).Seconds()), 1)
}
