package main

import (
	"runtime"
	"time"
)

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
	r := l.interleave(
		func(binary string) sample {
			s := l.startEmpty(binary)
			defer s.remove()
			before := s.residentMiB()
			took := timePost(s.Client, "/tiling", `{"size":4096,"defect":[1234,567]}`)
			return sample{"time": took, "growth": s.peakMiB() - before}
		},
		func(string) sample {
			defer runtime.GC() // so that its garbage is not collected in the server's time
			started := time.Now()
			if len(appendedTiles(0, 0, 4096, 1234, 567)) != 5_592_405 {
				failf("the recursion is wrong")
			}
			return sample{"time": milliseconds(time.Since(started))}
		},
	)
	ratio("5,592,405 tiles: streamed as JSON / computed by a recursion that appends slices", r[0]["time"], r[1]["time"], "ms")
	figure("MiB by which the server grew", r[0]["growth"])
}
