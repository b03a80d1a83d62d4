package journal

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gridstake/internal/land"
)

func sometimes[T any](r *rand.Rand, value T) (orZero T) {
	if r.IntN(2) == 0 {
		return value
	}
	return orZero
}

// releasedText spells out the bytes that released binaries write, which no upgrade of the JSON library may change.
func releasedText(x extra) string {
	var fields []string
	add := func(present bool, format string, value any) {
		if present {
			fields = append(fields, fmt.Sprintf(format, value))
		}
	}
	add(x.Ref != "", `"ref":"%s"`, releasedEscapes.Replace(x.Ref))
	if x.StakedAt != nil {
		add(true, `"staked_at":"%s"`, x.StakedAt.Format(time.RFC3339Nano))
	}
	add(!x.ExpiresAt.IsZero(), `"expires_at":"%s"`, x.ExpiresAt.Format(time.RFC3339Nano))
	add(x.Replaces != 0, `"replaces":%d`, x.Replaces)
	add(x.Origin != "", `"origin":"%s"`, x.Origin)
	add(x.Reason != "", `"reason":"%s"`, x.Reason)
	add(x.HoldSeconds != 0, `"hold_seconds":%d`, x.HoldSeconds)
	add(x.AdminOnly, `"admin_only":%t`, true)
	if fields == nil {
		return ""
	}
	return "{" + strings.Join(fields, ",") + "}"
}

var releasedEscapes = func() *strings.Replacer {
	pairs := []string{`"`, `\"`, `\`, `\\`, "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\t", `\t`}
	for control := range ' ' {
		pairs = append(pairs, string(control), fmt.Sprintf(`\u%04x`, control))
	}
	return strings.NewReplacer(pairs...)
}()

func TestTheExtraColumnKeepsItsReleasedBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range rune(0x3000) {
		at := time.UnixMilli(r.Int64N(4e12)).UTC()
		x := extra{
			Ref:      sometimes(r, string([]rune{r.Int32N(0x80), i, i ^ 1, 0x10000 + r.Int32N(0x10000)})),
			StakedAt: sometimes(r, &at), ExpiresAt: sometimes(r, at.Truncate(time.Second)),
			Replaces: sometimes(r, land.Position(r.Int64())), Origin: sometimes(r, land.Resized),
			Reason: sometimes(r, land.Expired), HoldSeconds: sometimes(r, r.Int64N(1e8)), AdminOnly: sometimes(r, true),
		}
		if got, err := x.text(); err != nil || got != releasedText(x) {
			t.Fatalf("got %s, want %s, %v", got, releasedText(x), err)
		}
	}
}

func TestACommitEncodesAnEventOnce(t *testing.T) {
	hold := land.Event{Type: land.Staked, Claim: land.Claim{Ref: "order-1", ExpiresAt: time.Unix(1e9, 0)}}
	events, spare := make([]land.Event, 1), make([]Row, 1)
	decide := Decide(func([]land.Event, time.Time) []land.Event { events[0] = hold; return events })
	encoding := testing.AllocsPerRun(100, func() { _, _ = extraOf(&hold).text() })
	commit := testing.AllocsPerRun(100, func() { _, _ = decide.Rows(land.Revision{}, nil, time.Time{}, spare) })
	if events[0].Checksum == 0 || commit >= 2*encoding {
		t.Errorf("the revision is %v, after %v allocations, where one encoding takes %v",
			events[0].Revision, commit, encoding)
	}
}

func TestAnUnknownFieldUnderAValidChecksumIsNewer(t *testing.T) {
	row := Row{Position: 1, Type: typeNoop, Extra: `{"rent":"due"}`}
	row.Checksum = int64(checksum(0, &row, nil))
	if _, err := EventsSince(land.Revision{}, []Row{row}); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}
