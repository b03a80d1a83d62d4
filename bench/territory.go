package main

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
)

// A pattern says what is on a point of a board.
type pattern func(x, y int) byte

func scattered() pattern {
	random := rand.New(rand.NewPCG(5, 6))
	return func(_, _ int) byte { return "BW..."[random.IntN(5)] }
}

// boardBody draws a square board, with a separator after each point.
func boardBody(side int, p pattern, separator string) string {
	rows := make([]string, side)
	for y := range rows {
		var row strings.Builder
		for x := range side {
			row.WriteByte(p(x, y))
			row.WriteString(separator)
		}
		rows[y] = row.String()
	}
	return string(must(json.Marshal(map[string][]string{"board": rows})))
}

func territory(b *bench) {
	plain := b.baseline("territory")
	defer plain.remove()
	board, tenfold := boardBody(1000, scattered(), ""), boardBody(3162, scattered(), "")
	want := send(plain.Client, http.MethodPost, "/territory", board)
	r := b.repeat(func(binary string) sample {
		s := b.startEmpty(binary)
		defer s.remove()
		if send(s.Client, http.MethodPost, "/territory", board) != want {
			failf("gridstake and the plain handler give different territory")
		}
		return sample{
			"plain":   timePost(plain.Client, "/territory", board),
			"ours":    timePost(s.Client, "/territory", board),
			"tenfold": timePost(s.Client, "/territory", tenfold),
		}
	})
	ratio("1000 x 1000: the plain handler's time / ours", r["plain"], r["ours"], "ms")
	ratio("ten times the cells: time", r["tenfold"], r["ours"], "ms")

	largest := boardBody(4096, scattered(), " ") // The spaces double the body.
	r = b.once(func(binary string) sample {
		s := b.startEmpty(binary)
		defer s.remove()
		for range 3 {
			timePost(s.Client, "/territory", largest)
		}
		return sample{peak: s.peakMiB()}
	})
	figure("4096 x 4096, with spaces, three times: "+peak, r[peak])
}
