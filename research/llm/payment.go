package llm

import (
	"context"

	"dossier/research"
)

// A payment keeps a reservation open for each attempt at a request, since every attempt may be charged for.
type payment struct {
	account research.Account
	most    research.Usage
	// open settles the reservation, and is nil while there is none.
	open func(research.Usage)
}

// reserve makes a reservation, unless the last attempt was free and has left its own.
func (p *payment) reserve(ctx context.Context) error {
	if p.open != nil {
		return nil
	}
	settle, err := p.account.Reserve(ctx, p.most)
	if err != nil {
		return err
	}
	p.open = settle
	return nil
}

// settle ends the open reservation, if there is one, at what the attempt cost.
func (p *payment) settle(cost research.Usage) {
	if p.open != nil {
		p.open(cost)
		p.open = nil
	}
}
