package claimwire

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"gridstake/internal/api/problem"
	"gridstake/internal/api/wire"
	"gridstake/internal/engine/claims"
	"gridstake/internal/land"
)

// The limits on the requests that hold several changes.
const (
	MaxBatch           = 1000      // stakes
	MaxBatchBody       = 2 << 20   // bytes
	MaxTransaction     = 100       // changes
	MaxTransactionBody = 256 << 10 // bytes
)

type batchRequest struct {
	Claims stakeList `json:"claims" validate:"required"`
}

type stakeList []stakeRequest

func (l *stakeList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return wire.ReadList(dec, (*[]stakeRequest)(l), "/claims", MaxBatch, func(_ int, r *stakeRequest) error {
		return json.UnmarshalDecode(dec, r)
	})
}

// DecodeBatch reads the body of POST /claims/batch.
func DecodeBatch(body []byte, defaults Defaults) ([]Item, error) {
	var request batchRequest
	if err := wire.DecodeJSON(wire.ToUTF8(body), &request); err != nil {
		return nil, err
	}
	if err := checker.Check(&request); err != nil {
		return nil, err
	}
	items := make([]Item, len(request.Claims))
	for i := range items {
		index := "/" + strconv.Itoa(i)
		items[i] = defaults.itemOf(Stake, &request.Claims[i], 0, index).under("/claims", index)
	}
	return items, nil
}

type transactionRequest struct {
	Changes itemList `json:"changes" validate:"required,filled"`
}

type itemList []itemRequest

func (l *itemList) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return wire.ReadList(dec, (*[]itemRequest)(l), "/changes", MaxTransaction, func(_ int, r *itemRequest) error {
		return json.UnmarshalDecode(dec, r)
	})
}

// An itemRequest must have exactly one of its fields.
type itemRequest struct {
	Stake    *stakeRequest `json:"stake"`
	Confirm  *confirmItem  `json:"confirm"`
	Release  *releaseItem  `json:"release"`
	Transfer *transferItem `json:"transfer"`
	Resize   *resizeItem   `json:"resize"`
}

type (
	confirmItem struct {
		targetFields
		confirmRequest
	}
	releaseItem struct {
		targetFields
		releaseRequest
	}
	transferItem struct {
		targetFields
		transferRequest
	}
	resizeItem struct {
		targetFields
		resizeRequest
	}
)

// targetFields stand, in a transaction, for the path of a change's own route.
type targetFields struct {
	ID *wire.Int    `json:"id" validate:"required,min=1"`
	If *guardFields `json:"if"`
}

type guardFields struct {
	Owner *string `json:"owner" validate:"omitnil,owner"`
	Ref   *string `json:"ref" validate:"omitnil,ref"`
	Plot  corners `json:"plot" validate:"omitnil,plot"`
	Hold  *bool   `json:"hold"`
}

func (m *targetFields) target() (target, error) {
	given := wire.OrZero(m.If)
	guard := claims.Guard{Plot: given.Plot.plot(), Hold: given.Hold}
	if given.Owner != nil {
		guard.Owner = new(nameOf(given.Owner, land.ParseOwner))
	}
	if given.Ref != nil {
		guard.Ref = new(nameOf(given.Ref, land.ParseRef))
	}
	if m.If != nil && guard == (claims.Guard{}) { // JavaScript sends {} for values that are undefined.
		return target{}, problem.Invalid.At("/if", "has no condition, so it would guard nothing; give one, or omit it")
	}
	return target{land.Position(*m.ID), guard}, nil
}

// MentionsConfirm guesses, without decoding, whether a transaction has a confirm. It is only for scheduling.
func MentionsConfirm(body []byte) bool {
	return bytes.Contains(body, []byte(`"confirm"`)) || bytes.Contains(body, []byte(`"Confirm"`))
}

// DecodeTransaction reads the body of POST /claims/transaction.
func DecodeTransaction(body []byte, defaults Defaults) ([]Item, error) {
	var request transactionRequest
	if err := wire.DecodeJSON(wire.ToUTF8(body), &request); err != nil {
		return nil, withIndex(problem.From(err))
	}
	if err := checker.Check(&request); err != nil {
		return nil, err
	}
	items := make([]Item, len(request.Changes))
	for i := range items {
		index := "/" + strconv.Itoa(i)
		items[i] = request.Changes[i].item(defaults, index).under("/changes", index)
	}
	return items, nil
}

// under says where in the body an invalid item is.
func (item Item) under(steps ...string) Item {
	if item.Err != nil {
		item.Err = problem.From(item.Err).Under(strings.Join(steps, ""))
	}
	return item
}

// withIndex gives a problem with the JSON of a transaction the index of the change that it lies in, if any.
func withIndex(p *problem.Error) *problem.Error {
	if len(p.Fields) == 0 {
		return p
	}
	if steps := strings.Split(p.Fields[0].Pointer, "/"); len(steps) > 2 {
		if index, err := strconv.Atoi(steps[2]); err == nil {
			return p.InChange(index)
		}
	}
	return p
}

func (r *itemRequest) item(defaults Defaults, index string) (item Item) {
	count := 0
	field := func(kind Kind, isGiven bool, request changeRequest) {
		if isGiven {
			item = defaults.itemOf(kind, request, 0, index)
			count++
		}
	}
	field(Stake, r.Stake != nil, r.Stake)
	field(Confirm, r.Confirm != nil, r.Confirm)
	field(Release, r.Release != nil, r.Release)
	field(Transfer, r.Transfer != nil, r.Transfer)
	field(Resize, r.Resize != nil, r.Resize)
	if count != 1 {
		const want = "must have exactly one of stake, confirm, release, transfer and resize, not %d"
		return Item{Err: problem.Invalid.At("", want, count)}
	}
	return item.under("/", string(item.Kind))
}
