package claimwire

import (
	"reflect"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
)

// requireRefusal fails unless an error is the client's, and makes a valid document.
func requireRefusal(t *testing.T, err error) {
	t.Helper()
	p := problem.From(err)
	if document := AppendProblem(nil, p); p.Status >= 500 || p.Detail == "" || !jsontext.Value(document).IsValid() {
		t.Fatalf("%v became %s", err, document)
	}
}

func FuzzStake(f *testing.F) {
	for _, seed := range []string{`{"plot":[[0,0],[1,0],{"x":0,"y":1},[1,1.0]],"owner":"\u00e9"}`, `{"plot":[null],"Plot":1}`, `{"\ud800":1}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if item := Stake.Decode(0, body, ""); item.Fault != nil {
			requireRefusal(t, item.Fault)
		} else if plot := item.Change.(*claims.Stake).Plot; plot.Empty() || plot.LongestSide() < 1 {
			t.Fatalf("got %v", plot)
		}
	})
}

func FuzzTransaction(f *testing.F) {
	for _, seed := range []string{
		`null`, `{"stake":{"ref":"r"},"release":{"id":1}}`, `{"resize":{"id":1,"if":{"plot":[null]}}}`, `{"transfer":{"id":null,"if":null}}`,
		`{"confirm":{"id":1,"if":{"owner":"a","ref":"r","hold":true,"plot":[[0,0],[1,0],[0,1],[1,1]]}}}`, `{"release":[]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, changes string) {
		items, err := DecodeTransaction([]byte(`{"changes":[`+changes+"]}"), "")
		if err != nil {
			requireRefusal(t, err)
		}
		for _, item := range items {
			if item.Change == nil {
				requireRefusal(t, item.Fault)
			}
		}
	})
}

func FuzzTheQuickReaderAgreesWithTheDecoder(f *testing.F) {
	const plot = `"plot":[{"x":0,"y":-1}, [12,-1],[0,0],{ "x" : 12 ,"y":0}]`
	usual := "{" + plot + `,"owner":"a b~","asteroid":"","ref":"o-1","max_shift":20,"staked_at":"2020-01-01T00:00:00Z",` +
		`"expires_at":"2030-01-01T00:00:00Z",` + "\r\n\t" + `"override":true}`
	if !quickStake([]byte(usual), &stakeRequest{}) || !quickBatch([]byte(`{"claims":[`+usual+","+usual+"]}"), &batchRequest{}) ||
		!quickCart([]byte(`{"changes":[{"stake":`+usual+"}]}"), &transactionRequest{}) {
		f.Fatal("the quick reader gives up on a usual stake")
	}
	for _, seed := range []string{
		usual, usual + ",", usual + "," + usual, "{" + plot + "," + plot + "}", "{" + plot + ",}", `{"override":false,"override":true}`,
		`{"plot":[[01,0],[0,0],[0,0],[0,0]]}`, `{"plot":[[-,1.5],[0,0],[0,0],[0,0]]}`, `{"owner":"\u0041"}`, `{"owner" "asteroid":"a"}`, `{"owner":"a`,
		usual + `},{"stake":` + usual, usual + `,"stake":` + usual, usual + `},{"release":{"id":1}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stakes string) {
		agree(t, stakes, quickStake)
		agree(t, `{"claims":[`+stakes+"]}", quickBatch)
		agree(t, `{"changes":[{"stake":`+stakes+"}]}", quickCart)
	})
}

func agree[T any](t *testing.T, body string, quick func([]byte, *T) bool) {
	t.Helper()
	var got, want T
	if err := wire.DecodeJSON([]byte(body), &want); quick([]byte(body), &got) && (err != nil || !reflect.DeepEqual(got, want)) {
		t.Errorf("%q: the quick reader has %+v, and the decoder %+v, %v", body, got, want, err)
	}
}

func BenchmarkDecode(b *testing.B) {
	const stake = `{"plot":[{"x":100,"y":200},{"x":110,"y":200},{"x":100,"y":205},{"x":110,"y":205}],"owner":"player-1234"}`
	single := []byte(stake)
	cart := []byte(`{"changes":[{"stake":` + stake + `},{"stake":` + stake + `},{"stake":` + stake + `}]}`)
	b.Run("stake", func(b *testing.B) {
		for b.Loop() {
			Stake.Decode(0, single, "")
		}
	})
	b.Run("cart", func(b *testing.B) {
		for b.Loop() {
			_, _ = DecodeTransaction(cart, "")
		}
	})
}
