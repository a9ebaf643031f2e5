package budget

import (
	"context"
	"errors"
	"math"
	"time"

	"dossier/research"
	"dossier/research/journal"
)

func monthKeys(spender string, at time.Time) (tokens, microUSD string) {
	key := "spent/" + at.UTC().Format("2006-01") + "/" + spender
	return key + "/tokens", key + "/micro-usd"
}

// billOf returns what some usage adds to the month of each spender: a person, or a channel.
func billOf(usage research.Usage, at time.Time, spenders ...string) journal.Bill {
	bill := journal.Bill{}
	for _, spender := range spenders {
		tokens, microUSD := monthKeys(spender, at)
		bill[tokens] = int64(usage.Tokens())
		bill[microUSD] = int64(math.Round(usage.USD * 1e6))
	}
	return bill
}

// SpentThisMonth returns what the requests of a person, or of a channel, have cost in this UTC month, deleted ones included.
func SpentThisMonth(ctx context.Context, counters research.SharedState, spender string) (tokens int, usd float64, err error) {
	tokensKey, usdKey := monthKeys(spender, time.Now())
	counted, tokensErr := counters.Add(ctx, tokensKey, 0, journal.BillLifetime)
	microUSD, usdErr := counters.Add(ctx, usdKey, 0, journal.BillLifetime)
	return int(counted), float64(microUSD) / 1e6, research.StoreProblem(errors.Join(tokensErr, usdErr))
}
