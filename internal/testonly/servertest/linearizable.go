package servertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"gridstake/internal/testonly/model"
)

// CheckLinearizable has each client make random changes and reads of every kind on a small asteroid of an empty
// registry, all at once. It fails unless one order of the calls that respects real time explains every response.
func CheckLinearizable(tb testing.TB, callsEach int, clients ...Client) {
	tb.Helper()
	rules := fmt.Sprintf(`{"bounds":{"x":0,"y":0,"width":%d,"height":1},"max_claims_per_owner":%d}`, model.RowLength,
		model.Quota)
	clients[0].Do(tb, http.MethodPut, "/asteroids/row", rules, http.StatusCreated)

	histories, began := make([][]model.Operation, len(clients)), time.Now()
	var wg sync.WaitGroup
	for n, client := range clients {
		wg.Go(func() {
			player := model.NewPlayer(rand.New(rand.NewPCG(uint64(n), 0)))
			for range callsEach {
				op := model.Operation{Call: player.Next(), Start: int64(time.Since(began))}
				op.Answer = client.perform(tb, op.Call)
				op.End = int64(time.Since(began))
				histories[n] = append(histories[n], op)
				player.Hear(op.Answer)
			}
		})
	}
	wg.Wait()
	if err := model.CheckLinearizable(slices.Concat(histories...)); err != nil {
		tb.Error(err)
	}
}

// fieldsOf returns the fields of a change's body.
func fieldsOf(c model.Call) map[string]any {
	fields := map[string]any{}
	if c.Kind == model.Stake || c.Kind == model.Resize {
		fields["plot"] = [][2]int{{c.X, 0}, {c.X + c.Width, 0}, {c.X, 1}, {c.X + c.Width, 1}}
	}
	if c.Kind == model.Stake || c.Kind == model.Transfer {
		if fields["owner"] = c.Owner; c.Ref != "" {
			fields["ref"] = c.Ref
		}
	}
	if c.Kind == model.Stake {
		fields["asteroid"], fields["max_shift"] = "row", c.MaxShift
	}
	return fields
}

func transactionOf(changes []model.Call) map[string]any {
	type guard struct {
		Owner string `json:"owner,omitempty"`
		Ref   string `json:"ref,omitempty"`
		Hold  *bool  `json:"hold,omitempty"`
	}
	var items []map[model.Kind]any
	for _, c := range changes {
		fields := fieldsOf(c)
		if c.Kind != model.Stake {
			fields["id"] = c.ID
		}
		if c.If != (model.Guard{}) {
			fields["if"] = guard(c.If)
		}
		items = append(items, map[model.Kind]any{c.Kind: fields})
	}
	return map[string]any{"changes": items}
}

func requestFor(c model.Call) (method, path, body string) {
	encode := func(fields map[string]any) string {
		text, _ := json.Marshal(fields)
		return string(text)
	}
	claim := fmt.Sprint("/claims/", c.ID)
	switch c.Kind {
	case model.Stake:
		return http.MethodPost, "/claims", encode(fieldsOf(c))
	case model.Confirm:
		return http.MethodPost, claim + "/confirm", ""
	case model.Transfer, model.Resize:
		return http.MethodPost, claim + "/" + string(c.Kind), encode(fieldsOf(c))
	case model.Release:
		return http.MethodDelete, claim, ""
	case model.Transaction:
		return http.MethodPost, "/claims/transaction", encode(transactionOf(c.Changes))
	case model.ReleaseAll:
		path = "/claims?owner=" + c.Owner
		if c.Through != 0 {
			path += fmt.Sprint("&through=", c.Through)
		}
		return http.MethodDelete, path, ""
	case model.Amend:
		body = `{"hold_seconds":null}`
		if c.Holds {
			body = `{"hold_seconds":3600}`
		}
		return http.MethodPatch, "/asteroids/row", body
	case model.Check:
		return http.MethodGet, Stake{X: c.X, Width: c.Width, Height: 1}.Check() + "&asteroid=row", ""
	case model.List:
		return http.MethodGet, "/claims?asteroid=row", ""
	default:
		return http.MethodGet, "/claims/" + string(c.Kind) + "?asteroid=row", ""
	}
}

func (c Client) perform(tb testing.TB, call model.Call) model.Answer {
	tb.Helper()
	method, path, body := requestFor(call)
	response, err := c.Try(method, path, body)
	if err != nil || !slices.Contains([]int{200, 201, 204, 404, 409, 422}, response.Status) {
		tb.Errorf("%s %s: %v %s", method, path, err, response.Body)
		return model.Answer{}
	}
	if response.Status == http.StatusNoContent {
		return model.Answer{Verdict: model.OK}
	}
	got := Decode[struct {
		Claim
		Found           Claim `json:"claim"`
		Conflict        Claim
		Claims          []Claim
		Code            model.Verdict
		Last, More      bool
		Released, Index int
		Results         []struct {
			Status int
			Claim  Claim
		}
	}](tb, response)

	claim := slices.MaxFunc([]Claim{got.Claim, got.Found, got.Conflict}, func(a, b Claim) int { return a.ID - b.ID })
	answer := model.Answer{
		Verdict: cmp.Or(got.Code, successOf(response.Status)), Claim: modelOf(claim),
		Last: got.Last, Released: got.Released, More: got.More, Index: got.Index,
	}
	for i, result := range got.Results {
		answer.Results[i] = model.Result{Verdict: successOf(result.Status), Claim: modelOf(result.Claim)}
	}
	if call.Kind == model.List {
		var listed []model.Claim
		for _, claim := range got.Claims {
			listed = append(listed, modelOf(claim))
		}
		answer.Listed = model.Listing(listed)
	}
	return answer
}

func successOf(status int) model.Verdict {
	if status == http.StatusCreated {
		return model.Granted
	}
	return model.OK
}

func modelOf(c Claim) model.Claim {
	return model.Claim{
		ID: c.ID, X: c.Plot[0].X, Width: c.Plot[1].X - c.Plot[0].X,
		Owner: c.Owner, Ref: c.Ref, Hold: c.ExpiresAt != "", Replaces: c.Replaces,
	}
}
