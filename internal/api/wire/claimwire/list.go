package claimwire

import (
	"fmt"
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
func DecodeBatch(body []byte, caller string) ([]Item, error) {
	var request batchRequest
	if err := decodeQuickly(body, &request, quickBatch); err != nil {
		return nil, err
	}
	if err := checker.Check(&request); err != nil {
		return nil, err
	}
	items := make([]Item, len(request.Claims))
	for i := range items {
		if items[i] = itemOf(Stake, &request.Claims[i], 0, caller); items[i].Fault != nil {
			items[i].Fault = problem.From(items[i].Fault).Under(fmt.Sprintf("/claims/%d", i))
		}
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

// An itemRequest must have exactly one of its members.
type itemRequest struct {
	Stake    *stakeRequest `json:"stake"`
	Confirm  *confirmItem  `json:"confirm"`
	Release  *releaseItem  `json:"release"`
	Transfer *transferItem `json:"transfer"`
	Resize   *resizeItem   `json:"resize"`
}

type (
	confirmItem struct {
		targetMembers
		confirmRequest
	}
	releaseItem struct {
		targetMembers
		releaseRequest
	}
	transferItem struct {
		targetMembers
		transferRequest
	}
	resizeItem struct {
		targetMembers
		resizeRequest
	}
)

// targetMembers stand, in a transaction, for the path of a change's own route.
type targetMembers struct {
	ID *wire.Int     `json:"id" validate:"required,min=1"`
	If *guardMembers `json:"if"`
}

type guardMembers struct {
	Owner *string `json:"owner" validate:"omitnil,owner"`
	Ref   *string `json:"ref" validate:"omitnil,ref"`
	Plot  corners `json:"plot" validate:"omitnil,plot"`
	Hold  *bool   `json:"hold"`
}

func (m *targetMembers) target() target {
	given := wire.OrZero(m.If)
	guard := claims.Guard{Plot: given.Plot.plot(), Hold: given.Hold}
	if given.Owner != nil {
		guard.Owner = new(nameOf(given.Owner, land.ParseOwner))
	}
	if given.Ref != nil {
		guard.Ref = new(nameOf(given.Ref, land.ParseRef))
	}
	return target{land.Position(*m.ID), guard}
}

// DecodeTransaction reads the body of POST /claims/transaction.
func DecodeTransaction(body []byte, caller string) ([]Item, error) {
	var request transactionRequest
	if err := decodeQuickly(body, &request, quickCart); err != nil {
		return nil, withIndex(problem.From(err))
	}
	if err := checker.Check(&request); err != nil {
		return nil, err
	}
	items := make([]Item, len(request.Changes))
	for i := range items {
		if items[i] = request.Changes[i].item(caller); items[i].Fault != nil {
			items[i].Fault = problem.From(items[i].Fault).Under(fmt.Sprintf("/changes/%d", i))
		}
	}
	return items, nil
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

func (r *itemRequest) item(caller string) (item Item) {
	count := 0
	member := func(kind Kind, isGiven bool, request changeRequest) {
		if isGiven {
			item = itemOf(kind, request, 0, caller)
			count++
		}
	}
	member(Stake, r.Stake != nil, r.Stake)
	member(Confirm, r.Confirm != nil, r.Confirm)
	member(Release, r.Release != nil, r.Release)
	member(Transfer, r.Transfer != nil, r.Transfer)
	member(Resize, r.Resize != nil, r.Resize)
	if count != 1 {
		return Item{Fault: problem.Invalid.At("", "must have exactly one of stake, confirm, release, transfer and resize, not %d", count)}
	}
	if item.Fault != nil {
		item.Fault = problem.From(item.Fault).Under("/" + string(item.Kind))
	}
	return item
}
