package claimwire

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
	"gridstake/internal/engine/claims"
)

// requireRejection fails unless an error is the client's, and makes a valid document.
func requireRejection(t *testing.T, err error) {
	t.Helper()
	p := problem.From(err)
	if document := (Viewer{}).AppendProblem(nil, p); p.Status >= 500 || p.Detail == "" ||
		!jsontext.Value(document).IsValid() {
		t.Fatalf("%v became %s", err, document)
	}
}

func FuzzStake(f *testing.F) {
	for _, seed := range []string{`{"plot":[[0,0],[1,0],{"x":0,"y":1},[1,1.0]],"owner":"\u00e9"}`,
		`{"plot":{"x":0,"y":1e9,"width":1,"height":9e99}}`,
		`{"plot":[null],"Plot":1}`, `{"\ud800":1}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if item := Stake.Decode(0, body, Defaults{}); item.Err != nil {
			requireRejection(t, item.Err)
		} else if plot := item.Change.(*claims.Stake).Plot; plot.Empty() || plot.LongestSide() < 1 {
			t.Fatalf("got %v", plot)
		}
	})
}

func FuzzTransaction(f *testing.F) {
	for _, seed := range []string{
		`null`, `{"stake":{"ref":"r"},"release":{"id":1}}`, `{"resize":{"id":1,"if":{"plot":[null]}}}`,
		`{"transfer":{"id":null,"if":null}}`,
		`{"confirm":{"id":1,"if":{"owner":"a","ref":"r","hold":true,"plot":[[0,0],[1,0],[0,1],[1,1]]}}}`, `{"release":[]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, changes string) {
		items, err := DecodeTransaction([]byte(`{"changes":[`+changes+"]}"), Defaults{})
		if err != nil {
			requireRejection(t, err)
		}
		for _, item := range items {
			if item.Change == nil {
				requireRejection(t, item.Err)
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	const stake = `{"plot":[{"x":100,"y":200},{"x":110,"y":200},{"x":100,"y":205},{"x":110,"y":205}],` +
		`"owner":"player-1234"}`
	single := []byte(stake)
	cart := []byte(`{"changes":[{"stake":` + stake + `},{"stake":` + stake + `},{"stake":` + stake + `}]}`)
	b.Run("stake", func(b *testing.B) {
		for b.Loop() {
			Stake.Decode(0, single, Defaults{})
		}
	})
	b.Run("cart", func(b *testing.B) {
		for b.Loop() {
			_, _ = DecodeTransaction(cart, Defaults{})
		}
	})
}
