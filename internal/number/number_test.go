package number

import (
	"math"
	"math/big"
	"testing"
)

func FuzzWholeNumbersAreExact(f *testing.F) {
	for _, seed := range []string{
		"0", "-0.0", "2e0", "2.50e1", "250e-2", "0.001e3", "4503599627370496.1", "9223372036854775808", "-1e19", "1e-9",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parts := decimal.FindStringSubmatch(text)
		if parts == nil || len(parts[4]) > 3 {
			return
		}
		exact, _ := new(big.Rat).SetString(text)
		want := exact.Num().Int64()
		if !exact.Num().IsInt64() {
			want = map[int]int64{1: math.MaxInt64, -1: math.MinInt64}[exact.Sign()]
		}
		if got, ok := ParseInt(text); ok != exact.IsInt() || ok && got != want {
			t.Errorf("%s: got %d, %v", text, got, ok)
		}
	})
}
