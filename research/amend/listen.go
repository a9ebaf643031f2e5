package amend

import (
	"context"
	"strings"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/stage"
)

// IntentOf says what a message that arrived during the work wants.
func IntentOf(ctx context.Context, kit stage.Kit, brief stage.Brief, message string) (research.Intent, error) {
	// A stop must be heard however much has been spent.
	reply, err := routeTask.Ask(research.Spending(ctx, research.ForChecks), kit, routing{Brief: brief, Message: message, Busy: true})
	return research.Intent(stage.Choice(reply.Kind)), err
}

// capping is a request that names a sum of money.
type capping struct{ Request string }

type capReply struct {
	Words    string  `json:"words"`
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
}

var capTask = stage.Task[capping, capReply]{
	Name: "cap",
	Room: func(c capping) int { return 100 + evidence.EstimateTokens(c.Request) },
}

// CapIn is as research.CapIn, for a cap in any words. A model's reading counts only if it quotes a sum from the request.
func CapIn(ctx context.Context, kit stage.Kit, request string) (research.SpokenCap, error) {
	reply, err := capTask.Ask(ctx, kit, capping{request})
	before, after, quoted := strings.Cut(strings.Join(strings.Fields(request), " "), reply.Words)
	rest := strings.Trim(strings.TrimSpace(before)+" "+strings.TrimLeft(after, " .,:。、"), " ,;:、")
	switch {
	case err != nil || !quoted || rest == "" || reply.Amount <= 0 || !research.NamesSmallSum(reply.Words):
		return research.SpokenCap{Rest: request}, err
	case stage.Choice(reply.Currency) != "usd":
		return research.SpokenCap{Rest: request}, &research.Problem{Cause: research.CauseCurrency, Subject: reply.Words}
	}
	return research.SpokenCap{USD: reply.Amount, Rest: rest}, nil
}
