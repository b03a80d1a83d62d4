package journal

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"gridstake/internal/land"
)

func sometimes[T any](r *rand.Rand, value T) (orZero T) {
	if r.IntN(2) == 0 {
		return value
	}
	return orZero
}

func TestTheExtraColumnIsWhatTheJSONLibraryWouldWrite(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		at := time.UnixMilli(r.Int64N(4e12)).UTC()
		x := extra{
			Ref:      sometimes(r, string([]rune{r.Int32N(0x80), r.Int32N(0x3000), 0x10000 + r.Int32N(0x10000)})),
			StakedAt: sometimes(r, &at), ExpiresAt: sometimes(r, at.Truncate(time.Second)),
			Replaces: sometimes(r, land.Position(r.Int64())), Origin: sometimes(r, land.Resized),
			Reason: sometimes(r, land.Expired), HoldSeconds: sometimes(r, r.Int64N(1e8)), AdminOnly: sometimes(r, true),
		}
		want, err := json.Marshal(x)
		if x == (extra{}) {
			want = nil
		}
		if got := x.text(); err != nil || got != string(want) {
			t.Fatalf("got %s, want %s, %v", got, want, err)
		}
	}
}

func TestAnUnknownMemberUnderASoundChecksumIsNewer(t *testing.T) {
	row := Row{Position: 1, Type: typeNoop, Extra: `{"rent":"due"}`}
	row.Checksum = int64(checksum(0, &row, nil))
	if _, err := EventsSince(land.Mark{}, []Row{row}); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}
