package api

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"gridstake/internal/testonly/servertest"
)

func TestTheLongestComeFirstAndTheEarliestOnATie(t *testing.T) {
	s := start(t, Config{})
	sides := []int{3, 9, 5, 9, 1, 7}
	s.fill(t, len(sides), func(i int) stake {
		return stake{Y: i, Width: sides[i], Height: 1, Owner: fmt.Sprint("p", i%2)}
	})
	for query, want := range map[string]string{
		"": "[2 4 6 3 1 5]", "&limit=3": "[2 4 6]", "&owner=p0": "[3 1 5]", "&bbox=0,2,1,5&limit=2": "[4 3]",
	} {
		page := servertest.Decode[servertest.Page](t, s.Get(t, "/claims?sort=longest"+query))
		var ids []int
		for _, c := range page.Claims {
			ids = append(ids, c.ID)
		}
		equal(t, fmt.Sprint(ids)+page.NextCursor, want)
	}
}

func TestHistoryBetweenTwoTimes(t *testing.T) {
	s := start(t, Config{})
	var times []time.Time
	for i, owner := range []string{"ada", "bo", "cy"} {
		times = append(times, parseTime(t, s.Stake(t, stake{X: i, Width: 1, Height: 1, Owner: owner}).StakedAt))
		time.Sleep(time.Until(times[i].Add(time.Millisecond)))
	}
	since, until := times[1].In(time.FixedZone("", 3600)), times[2].Format(time.RFC3339Nano)
	for _, spelling := range []string{
		url.QueryEscape(since.Format(time.RFC3339Nano)),
		since.Format(time.RFC3339Nano), // whose plus sign arrives as a space
		since.Format("2006-01-02+15:04:05.000-0700"),
	} {
		equal(t, s.story(t, "since="+spelling+"&until="+until), "[staked::bo]")
	}
	equal(t, s.story(t, "since="+until), "[staked::cy]")
}

func TestAPageAndItsLastEventHaveOneChecksum(t *testing.T) {
	s := start(t, Config{})
	s.Stake(t, plotA)
	s.Stake(t, plotB)
	events := s.All(t, "/claims/history?limit=9").Events
	equal(t, events[0].Checksum != events[1].Checksum, true)
	for _, path := range []string{"/claims?limit=1", "/claims?sort=longest"} {
		equal(t, s.All(t, path).Checksum, events[1].Checksum)
	}
}

func TestAListOfNumbersMayBeOneParameterEach(t *testing.T) {
	s := start(t, Config{})
	s.Stake(t, plotA)
	s.Stake(t, plotB)
	for path, list := range map[string]string{"/claims?bbox=": "0,0,5,5", "/claims/check?plot=": "1,1,2,1,1,2,2,2"} {
		_, parameter, _ := strings.Cut(path, "?")
		equal(t, s.Loose().Get(t, path+strings.ReplaceAll(list, ",", "&"+parameter)).Body, s.Get(t, path+list).Body)
	}
}

func TestABadLookUpNamesItsCause(t *testing.T) {
	wantRejections(t, start(t, Config{}).Client,
		rejection{"GET /claims?sort=id", "", 422, "invalid", "sort|longest"},
		rejection{"GET /claims?sort=longest&cursor=1", "", 422, "invalid", "cursor|sort"},
		rejection{"GET /claims?ref=", "", 422, "invalid", "ref"},
		rejection{"GET /claims?since=2020-01-01T00:00:00Z", "", 400, "malformed", "since"},
		rejection{"GET /claims?bbox=0,0,5,5&bbox=1,1,6,6", "", 400, "malformed", "bbox|repeated"},
		rejection{"GET /claims?bbox=0&bbox=0&bbox=5", "", 422, "invalid", "bbox|4 numbers"},
		rejection{"GET /claims?owner=a&owner=b", "", 400, "malformed", "owner|repeated"},
		rejection{"GET /claims/history?since=yesterday", "", 422, "invalid", "since|RFC 3339"},
		rejection{"GET /claims/history?until=2020-01-01T00:00:00", "", 422, "invalid", "until|zone"},
		rejection{"GET /claims/history?format=csv", "", 422, "invalid", "format"},
		rejection{"GET /claims?format=csv&limit=5", "", 422, "invalid", "limit|csv"},
		rejection{"GET /claims?format=csv&cursor=5", "", 422, "invalid", "cursor|csv"},
		rejection{"GET /claims?format=csv&sort=longest", "", 422, "invalid", "sort|csv"},
		rejection{"GET /claims?format=csv&asteroid=vesta", "", 404, "unknown_asteroid", "vesta"},
	)
}
