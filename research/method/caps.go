package method

import "dossier/research"

const (
	// capShare is how much of a cap a report is planned to use. The forecast is rough, and the last fifth is a reserve for the check.
	capShare = 0.7
	// leastReading is in bytes: a handful of passages.
	leastReading = 2500
)

// withinCaps cuts a workload down until it is forecast to fit the caps on tokens and dollars.
// Paid searches cost more than all the reading, so under a cap in dollars the later turns go first.
func (m Method) withinCaps(w workload, a research.Assignment) workload {
	for w.Notebook > leastReading {
		usage := m.forecast(w, w.maxSections, w.words)
		fitsTokens := float64(usage.Tokens()) <= capShare*float64(a.Tokens)
		if fitsTokens && usage.USD <= capShare*a.USD {
			break
		}
		searching := m.Prices.Search * float64(w.demand(w.maxSections, w.words).fast.count*w.Queries)
		switch searchesTooMuch := searching > capShare*float64(research.ForResearch)*a.USD; {
		case searchesTooMuch && w.SectionTurns > 1:
			w.SectionTurns--
		case searchesTooMuch && w.Turns > 1:
			w.Turns--
		default:
			w = w.smaller(fitsTokens)
		}
		w.capped = true
	}
	return w
}

// smaller keeps a fifth less for the writers. Reading is cheap, so if only dollars are short it is cut no lower than that.
// Once little is kept, fewer readings are held, since each costs its instructions and perhaps a search.
func (w workload) smaller(onlyDollarsAreShort bool) workload {
	w.Notebook = max(w.Notebook*4/5, leastReading)
	if onlyDollarsAreShort {
		w.Reading = min(w.Reading, w.Notebook)
	} else {
		w.Reading = max(w.Reading*4/5, leastReading)
	}
	// A report can be no longer than its evidence allows, and a shorter one has fewer sections to search and write for.
	const bytesPerWord, fewestSections = 10, 2
	w.words = min(w.words, w.Notebook/bytesPerWord)
	w.maxSections = min(w.maxSections, max(w.words/w.partWords, fewestSections))
	w.minSections = min(w.minSections, w.maxSections)
	if w.Reading < 4*leastReading {
		w.Turns = min(w.Turns, 1)
		w.SectionTurns = 1
		w.storyline = false // it would cut the little that was read into many parts, and each pays for the instructions
		w.tight = true
	}
	return w
}
