package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"
)

// A Kind is what a call asks for.
type Kind string

// The kinds of call. An Expire is the registry's own doing.
const (
	Stake       Kind = "stake"
	Confirm     Kind = "confirm"
	Transfer    Kind = "transfer"
	Resize      Kind = "resize"
	Release     Kind = "release"
	Transaction Kind = "transaction"
	ReleaseAll  Kind = "release all"
	Amend       Kind = "amend"
	Expire      Kind = "expire"
	Check       Kind = "check"
	Last        Kind = "last"
	Longest     Kind = "longest"
	List        Kind = "list"
)

// A Call is one request. Each kind ignores the fields that it has no use for.
type Call struct {
	Kind       Kind
	ID         int
	X, Width   int
	Owner, Ref string
	MaxShift   int
	Through    int    // for ReleaseAll; 0 for all
	Holds      bool   // for Amend: whether later stakes are holds
	Changes    []Call // of a Transaction
	If         Guard  // for one of those
}

// A Player makes random calls that often collide with other players' calls.
type Player struct {
	random *rand.Rand
	known  []int // the ids of the claims that it last heard of, the latest first
	last   Call
	unsure bool // the last call got no answer
}

// NewPlayer returns a player that owns a source of randomness.
func NewPlayer(random *rand.Rand) *Player { return &Player{random: random, known: []int{1}} }

var (
	changeKinds = []Kind{Stake, Stake, Stake, Stake, Stake, Confirm, Confirm, Transfer, Transfer, Resize, Resize, Release,
		Release}
	kinds = append([]Kind{Transaction, Transaction, Transaction, Transaction, Transaction, ReleaseAll, Amend, Check,
		Last, Longest, List}, changeKinds...)
	owners = []string{"ada", "bo", "cy"}
	refs   = []string{"", "", "a", "b"}
)

// Next returns the next call. That is now and then the last one again, and always if that was a transaction with no
// answer.
func (p *Player) Next() Call {
	if p.last.Kind != "" && p.random.IntN(8) == 0 || p.last.Kind == Transaction && p.unsure {
		return p.last
	}
	p.last = p.call(pick(p.random, kinds), p.known[0])
	if p.last.Kind == Transaction {
		for i := range 1 + p.random.IntN(MaxChanges) {
			change := p.call(pick(p.random, changeKinds), p.known[i%len(p.known)])
			if change.Kind != Stake {
				change.If = pick(p.random, []Guard{{}, {}, {}, {Owner: change.Owner}, {Ref: "a"}, {Hold: new(change.Holds)}})
			}
			p.last.Changes = append(p.last.Changes, change)
		}
	}
	return p.last
}

func (p *Player) call(kind Kind, id int) Call {
	r := p.random
	return Call{
		Kind: kind, ID: id, X: r.IntN(RowLength), Width: 1 + r.IntN(3), Owner: pick(r, owners), Ref: pick(r, refs),
		MaxShift: r.IntN(2) * r.IntN(5), Through: r.IntN(2) * id, Holds: r.IntN(2) == 0,
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// Hear tells the player an answer, or with the zero Answer that none came.
func (p *Player) Hear(a Answer) {
	p.unsure = a == Answer{}
	for _, claim := range append(a.Grants(), a.Claim) {
		if claim.ID != 0 && claim.ID != p.known[0] {
			p.known = slices.Insert(p.known[:min(len(p.known), MaxChanges-1)], 0, claim.ID)
		}
	}
}

// An Operation is a call, its answer, and the times between which it took effect.
type Operation struct {
	Call       Call
	Answer     Answer
	Start, End int64
}

// CheckLinearizable fails unless one order of the operations that respects their times explains every answer.
func CheckLinearizable(history []Operation) error {
	operations := make([]porcupine.Operation, len(history))
	for i, op := range history {
		operations[i] = porcupine.Operation{Input: op.Call, Output: op.Answer, Call: op.Start, Return: op.End}
	}
	registry := porcupine.Model{
		Init:  func() any { return state{} },
		Equal: func(a, b any) bool { return a.(state).equal(b.(state)) },
		Step: func(before, call, answer any) (bool, any) {
			want, after := before.(state).step(call.(Call), answer.(Answer))
			return want == answer, after
		},
	}
	if result := porcupine.CheckOperationsTimeout(registry, operations, time.Minute); result != porcupine.Ok {
		return fmt.Errorf("the history of %d operations is not linearizable: %s", len(history), result)
	}
	return nil
}
