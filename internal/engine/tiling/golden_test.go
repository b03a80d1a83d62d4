package tiling

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"strings"
	"testing"
)

// Clients store windows of tilings and join them to windows that they fetch later. If a test in
// this file fails, the change is wrong: nothing here may ever be updated.

// sketch draws a window with a letter for each tile, from a in the order of Tiles.
func sketch(tiling *Tiling, w Window) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	grid := []byte(strings.Repeat("\n"+strings.Repeat(".", int(w.Width)), int(w.Height)))
	number := 0
	for tile := range tiling.Tiles(w) {
		for _, s := range tile.Squares() {
			if w.Contains(s) {
				grid[(s.Y-w.Y)*(w.Width+1)+1+s.X-w.X] = letters[number]
			}
		}
		number++
	}
	return string(grid)
}

func TestGoldenSketches(t *testing.T) {
	for _, c := range []struct {
		width, height int64
		defect        *Square
		window        Window
		want          string
	}{
		{5, 5, &Square{2, 2}, Window{0, 0, 5, 5}, `
aabbc
adbcc
dd.ee
ffgeh
fgghh`},
		{15, 5, nil, Window{0, 0, 15, 5}, `
aabbccddeffgghh
aibjckdeeflgmhn
iiojjkkppllmmnn
qoorsstpuvvwxxy
qqrrsttuuvwwxyy`},
		{20, 5, &Square{7, 2}, Window{0, 0, 20, 5}, `
aabbccddeeffgghhiijj
akblcmmdenfogphqirjs
kktllmu.nnooppqqrrss
vttwxuuyzzABBCDDEFFG
vvwwxxyyzAABCCDEEFGG`},
		{MaxSide, MaxSide, &Square{MaxSide - 3, 2}, Window{MaxSide - 12, 0, 12, 6}, `
ccddllmmqqrr
cbbdlkkmqppr
eebfnkoos.pt
aeffnnojsstt
hhiivvwjjyzz
hggivuwwyyxz`},
	} {
		if got := sketch(mustNew(t, c.width, c.height, c.defect), c.window); got != c.want {
			t.Errorf("%d x %d has changed from%s\nto%s\n", c.width, c.height, c.want, got)
		}
	}
}

func hashTiles(h hash.Hash, tiling *Tiling, w Window) {
	var data []byte
	for tile := range tiling.Tiles(w) {
		data = binary.BigEndian.AppendUint64(data, uint64(tile.X))
		data = binary.BigEndian.AppendUint64(data, uint64(tile.Y))
		data = append(data, byte(tile.Gap))
	}
	h.Write(data)
}

func expectDigest(t *testing.T, h hash.Hash, want string) {
	t.Helper()
	if got := fmt.Sprintf("%x", h.Sum(nil)); got != want {
		t.Errorf("a tiling has changed: the digest is %s, want %s", got, want)
	}
}

// Sides up to 11 are every core, with its defect anywhere. Sides up to 23 put bands all round them.
func TestGoldenDigestOfSmallBoards(t *testing.T) {
	h := sha256.New()
	for width := int64(1); width <= 23; width++ {
		for height := int64(1); height <= 23; height++ {
			stride := int64(13)
			if max(width, height) <= 11 {
				stride = 1
			}
			eachTiling(width, height, stride, func(tiling *Tiling) { hashTiles(h, tiling, tiling.Whole()) })
		}
	}
	expectDigest(t, h, "9e63706999823291e729f09ab01aca2d2ffbbd9b9757b4d24b86289ed6836bd9")
}

func TestGoldenDigestOfVastBoards(t *testing.T) {
	h := sha256.New()
	defect := Square{1_234_567_890_123_456, 987_654_321_098_765}
	for width := int64(MaxSide - 5); width <= MaxSide; width++ {
		for height := int64(MaxSide - 5); height <= MaxSide; height++ {
			for _, d := range []*Square{nil, &defect} {
				tiling, err := New(width, height, d)
				if err != nil {
					continue
				}
				for _, x := range []int64{0, defect.X, width / 2, width} {
					for _, y := range []int64{0, defect.Y, height / 2, height} {
						hashTiles(h, tiling, Window{x - 15, y - 15, 30, 30})
					}
				}
			}
		}
	}
	expectDigest(t, h, "d1d8f5add791ab7fe0d5f16c66b0fc2895640f5849655d5ed8ba4571f6a2a72f")
}
