package main

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strings"
	"time"
)

// A pattern says what is on a point of a square board.
type pattern func(x, y, side int) byte

func scattered() pattern {
	random := rand.New(rand.NewPCG(5, 6))
	return func(_, _, _ int) byte { return "BW..."[random.IntN(5)] }
}

func checkerboard(x, y, _ int) byte { return ".B"[(x+y)%2] }

// spiral is one corridor that winds from the corner to the centre.
func spiral(x, y, side int) byte {
	ring := min(x, y, side-1-x, side-1-y)
	if wall, turn := ring%2 == 1, x == ring && y == ring+1; wall != turn {
		return 'B'
	}
	return '.'
}

// boardBody draws a board, with a separator after each point.
func boardBody(side int, p pattern, separator string) string {
	rows := make([]string, side)
	for y := range rows {
		var row strings.Builder
		for x := range side {
			row.WriteByte(p(x, y, side))
			row.WriteString(separator)
		}
		rows[y] = row.String()
	}
	return string(must(json.Marshal(map[string][]string{"board": rows})))
}

func territory(l *lab) {
	server := l.gridstake("")
	defer server.Kill()
	plain := l.yardstick("territory")
	defer plain.Kill()
	board, tenfold := boardBody(1000, scattered(), ""), boardBody(3162, scattered(), "")
	if must(server.Try(http.MethodPost, "/territory", board)).Body != must(plain.Try(http.MethodPost, "/territory", board)).Body {
		check(errors.New("gridstake and the plain handler give different territory"))
	}
	ms := l.interleave(
		func() float64 { return 1e3 * timePost(plain.Client, "/territory", board) },
		func() float64 { return 1e3 * timePost(server.Client, "/territory", board) },
		func() float64 { return 1e3 * timePost(server.Client, "/territory", tenfold) },
	)
	ratio("1000 x 1000: the plain handler's time / ours", atLeast(5), ms[0], ms[1], "ms")
	ratio("ten times the cells: time", atMost(13), ms[2], ms[1], "ms")

	for _, c := range []struct {
		name      string
		pattern   pattern
		separator string
	}{{"random", scattered(), ""}, {"a spiral", spiral, ""}, {"a checkerboard", checkerboard, ""}, {"random, with spaces", scattered(), " "}} {
		fresh, body := l.gridstake(""), boardBody(4096, c.pattern, c.separator)
		defer fresh.Kill()
		for range 3 {
			timePost(fresh.Client, "/territory", body)
		}
		figure("4096 x 4096, "+c.name+": peak MiB resident over three requests", atMost(256), series{float64(must(fresh.Memory("VmHWM"))) / (1 << 20)})
	}
}

type tile struct{ x, y, gap int }

// appendedTiles is the recursion as it is often written: each call returns a slice, which its caller appends.
func appendedTiles(x, y, side, defectX, defectY int) []tile {
	if side == 1 {
		return nil
	}
	half := side / 2
	gap := (defectX-x)/half + 2*((defectY-y)/half)
	tiles := []tile{{x + half - 1, y + half - 1, gap}}
	for quadrant := range 4 {
		right, down := quadrant%2, quadrant/2
		missingX, missingY := x+half-1+right, y+half-1+down
		if quadrant == gap {
			missingX, missingY = defectX, defectY
		}
		tiles = append(tiles, appendedTiles(x+right*half, y+down*half, half, missingX, missingY)...)
	}
	return tiles
}

func tiling(l *lab) {
	server := l.gridstake("")
	defer server.Kill()
	before := must(server.Memory("VmRSS"))
	ms := l.interleave(
		func() float64 { return 1e3 * timePost(server.Client, "/tiling", `{"size":4096,"defect":[1234,567]}`) },
		func() float64 {
			defer runtime.GC() // so that its garbage is not collected in the server's time
			started := time.Now()
			if len(appendedTiles(0, 0, 4096, 1234, 567)) != 5_592_405 {
				check(errors.New("the recursion is wrong"))
			}
			return 1e3 * time.Since(started).Seconds()
		},
	)
	ratio("5,592,405 tiles: streamed as JSON / computed by a recursion that appends slices", atMost(1), ms[0], ms[1], "ms")
	figure("MiB by which the server grew", atMost(32), series{float64(must(server.Memory("VmHWM"))-before) / (1 << 20)})
}
