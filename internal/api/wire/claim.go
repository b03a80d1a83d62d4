package wire

import (
	"net/http"

	"gridstake/internal/api/problem"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
	"gridstake/internal/store"
)

// Claim appends a claim.
func (b Buffer) Claim(c *land.Claim) Buffer {
	b = b.raw(`{"id":`).int(int64(c.ID)).raw(`,"asteroid":`).string(c.Asteroid)
	if c.Owner != "" {
		b = b.raw(`,"owner":`).string(c.Owner)
	}
	b = b.raw(`,"plot":[`)
	for i, corner := range c.Plot.Corners() {
		b = b.comma(i).xy(int64(corner.X), int64(corner.Y))
	}
	return b.raw(`],"longest_side":`).int(int64(c.Plot.LongestSide())).raw(`,"staked_at":`).time(c.StakedAt).raw("}")
}

// Standing appends the reply to a check.
func (b Buffer) Standing(s *store.Standing) Buffer {
	b = b.raw(`{"staked":`).bool(s.Staked).raw(`,"last":`).bool(s.Last)
	if s.Staked {
		b = b.raw(`,"claim":`).Claim(&s.Claim)
	}
	return b.raw("}")
}

// Page appends a page of claims.
func (b Buffer) Page(p *store.Page) Buffer {
	b = b.raw(`{"claims":[`)
	for i := range p.Claims {
		b = b.comma(i).Claim(&p.Claims[i])
	}
	return b.raw(`],"position":`).int(int64(p.Position)).cursor(p.Next != 0, p.Next).raw("}")
}

func (b Buffer) cursor(more bool, after land.Position) Buffer {
	if !more {
		return b
	}
	return b.raw(`,"next_cursor":"`).int(int64(after)).raw(`"`)
}

// StatusOf returns the status of a stake that was not refused.
func StatusOf(o *claims.Outcome) int {
	if o.Repeated {
		return http.StatusOK
	}
	return http.StatusCreated
}

// Results appends the reply to a batch, given the outcomes of its valid stakes.
func (b Buffer) Results(batch *Batch, outcomes []claims.Outcome) Buffer {
	b = b.raw(`{"results":[`)
	for i, refusal := range batch.invalid {
		var o *claims.Outcome
		if refusal == nil {
			o, refusal, outcomes = &outcomes[0], outcomes[0].Refusal, outcomes[1:]
		}
		if b = b.comma(i).raw(`{"status":`); refusal != nil {
			p := problem.From(refusal)
			b = b.int(int64(p.Status)).raw(`,"problem":`).Problem(p).raw("}")
		} else {
			b = b.int(int64(StatusOf(o))).raw(`,"claim":`).Claim(&o.Claim).raw("}")
		}
	}
	return b.raw("]}")
}
