package scoring_test

import (
	"testing"

	"gridstake/internal/engine/scoring"
)

func score(tb testing.TB, game scoring.Game) *scoring.Result {
	tb.Helper()
	result, err := scoring.Score(tb.Context(), game)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func codes(result *scoring.Result) []scoring.WarningCode {
	var codes []scoring.WarningCode
	for _, w := range result.Warnings {
		codes = append(codes, w.Code)
	}
	return codes
}
