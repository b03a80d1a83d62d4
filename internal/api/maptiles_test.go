package api

import (
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"gridstake/internal/fair"
	"gridstake/internal/testonly/servertest"
)

// originTile has the square (0, 0) in its top-left pixel.
const originTile = "/asteroids/default/map/23/4194304/4194304.png"

// claimedIn returns how many pixels of a tile are not transparent, and the box around them.
func claimedIn(t *testing.T, response servertest.Response) (n int, box image.Rectangle) {
	t.Helper()
	tile, err := png.Decode(strings.NewReader(response.Body))
	if err != nil || tile.Bounds() != image.Rect(0, 0, 256, 256) {
		t.Fatalf("that is no tile: %v", err)
	}
	for y := range 256 {
		for x := range 256 {
			if _, _, _, alpha := tile.At(x, y).RGBA(); alpha > 0 {
				n++
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return n, box
}

func TestAMapTileShowsTheClaimedSquares(t *testing.T) {
	s := start(t, Config{})
	s.Stake(t, stake{X: -2, Y: 3, Width: 12, Height: 4})
	for path, want := range map[string]image.Rectangle{
		originTile: image.Rect(0, 3, 10, 7),
		"/asteroids/DEFAULT/map/23/4194303/4194304.png": image.Rect(254, 3, 256, 7),
		"/asteroids/default/map/23/8388607/0.png":       {},
	} {
		n, box := claimedIn(t, s.Get(t, path))
		equal(t, box, want)
		equal(t, n, want.Dx()*want.Dy())
	}
	if _, box := claimedIn(t, s.Get(t, "/asteroids/default/map/0/0/0.png")); !image.Rect(127, 128, 129, 129).In(box) {
		t.Errorf("the whole asteroid shows its claim at %v", box)
	}
	for _, outside := range []string{
		"24/0/0.png", "-1/0/0.png", "0/1/0.png", "3/0/8.png", "3/-1/0.png", "1/x/0.png", "99999999999999999999/0/0.png",
	} {
		response, _ := s.Try(http.MethodGet, "/asteroids/default/map/"+outside, "")
		equal(t, servertest.Decode[servertest.Problem](t, response).Code, "not_found")
	}
	response, _ := s.Try(http.MethodGet, "/asteroids/vesta/map/0/0/0.png", "")
	equal(t, servertest.Decode[servertest.Problem](t, response).Code, "unknown_asteroid")
}

func TestATilesETagChangesWithItsPixels(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.do(ada, "POST /claims", plotA.String(), 201)
		etag := s.do(ada, "GET "+originTile, "", 200).Header.Get("ETag")
		s.do(ada, "GET "+originTile, "", 304, "If-None-Match", `"other", W/`+etag)
		s.do(ada, "POST /claims", plotB.String(), 201)
		time.Sleep(time.Second) // which is as old as a tile may be
		n, _ := claimedIn(t, s.do(ada, "GET "+originTile, "", 200, "If-None-Match", etag))
		equal(t, n, 11)
	})
}

func TestInARushEvenCachedTilesComeSlowly(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.resources.shortTasks = fair.NewScheduler(1, func() bool { return true })
		asked := time.Now()
		for range 3000 {
			s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, originTile, nil))
		}
		equal(t, time.Since(asked).Round(time.Second/4), time.Second)
	})
}
