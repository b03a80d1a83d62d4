package api

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"time"

	"gridstake/internal/api/problem"
	"gridstake/internal/share"
)

const mib = 1 << 20

// What jobs may hold at once.
const (
	maxMemory  = 256 * mib
	maxExports = 16 // each of which keeps a view of the store
	maxFeeds   = 4096
)

// grace is how long a job leaves others to end by themselves, before it has one stopped.
const grace = 500 * time.Millisecond

// shares are all that the clients divide among them. Changes, and reads of one claim, need none of it.
type shares struct {
	memory, exports, feeds *share.Room

	// A turn cannot be interrupted, so short ones have other queues than long ones. The journal has queues of its own,
	// so that boards and tilings go on while a database hangs. So have feeds: in a rush thousands of them always
	// want a turn, and a page of claims would wait for them all.
	longTurns  *share.Queue // a board, a score, a picture, a map tile or a search of the store
	shortTurns *share.Queue // a page of claims, or the next part of a reply
	feedTurns  *share.Queue // the next part of a feed
	longReads  *share.Queue // a search of the journal
	shortReads *share.Queue // a stretch of the journal
}

func newShares(inRush func() bool) shares {
	halfTheCores := max(1, runtime.GOMAXPROCS(0)/2)
	return shares{
		memory:  &share.Room{Size: maxMemory, Grace: grace, Patience: share.Patience},
		exports: &share.Room{Size: maxExports, Grace: grace, Patience: share.Patience},
		feeds:   &share.Room{Size: maxFeeds}, // A feed does not end by itself, so nobody waits for one.

		longTurns:  share.NewQueue(halfTheCores, inRush),
		shortTurns: share.NewQueue(halfTheCores, inRush),
		feedTurns:  share.NewQueue(halfTheCores, inRush),
		longReads:  share.NewQueue(1, inRush),
		shortReads: share.NewQueue(1, inRush),
	}
}

// A work is a kind of job, as the metrics name it.
type work string

const (
	batchWork     work = "batch" // or transaction
	exportWork    work = "export"
	feedWork      work = "feed"
	historyWork   work = "history"
	listWork      work = "list"
	mapTileWork   work = "map_tile"
	scoreWork     work = "score"
	territoryWork work = "territory"
	tilingWork    work = "tiling"
)

var works = []work{batchWork, exportWork, feedWork, historyWork, listWork, mapTileWork, scoreWork, territoryWork, tilingWork}

// A job is a request that may need some of the shares.
type job struct {
	*share.Job
	work    work
	metrics *Metrics
	w       http.ResponseWriter
	r       *http.Request
}

// startJob returns the job of a request, whose handler defers its end.
func (s *Server) startJob(w http.ResponseWriter, r *http.Request, work work) *job {
	room := s.shares.memory
	switch work {
	case exportWork:
		room = s.shares.exports
	case feedWork:
		room = s.shares.feeds
	default:
	}
	return &job{share.NewJob(r.Context(), s.proxies.clientOf(r), room), work, s.metrics, w, r}
}

// enter waits for an amount of the job's room, and then for a turn.
func (j *job) enter(amount int, q *share.Queue) error {
	if err := j.Take(amount); err != nil {
		return err
	}
	return j.Turn(q)
}

// end gives back what the job has. If its handler failed because it gave way, the error becomes a problem that says so.
func (j *job) end(err *error) {
	way := j.Done()
	if way != "" {
		j.metrics.countGaveWay(j.work, way)
	}
	switch {
	case errors.Is(*err, share.ErrRefused):
		*err = problem.Overloaded.Errorf("too many large jobs or feeds are under way")
	case errors.Is(*err, share.ErrStopped), way == share.Stopped && errors.Is(*err, context.Canceled):
		*err = problem.Overloaded.Errorf("%v", share.ErrStopped)
	}
}

var errClientGone = errors.New("the client is gone, or stopped reading")

// awaitClient runs a read or a write of the connection until a deadline, which it brings forward if the job's context ends.
func (j *job) awaitClient(setDeadline func(time.Time) error, deadline time.Time, transfer func() error) error {
	if j.Context().Err() != nil {
		return context.Cause(j.Context())
	}
	if err := setDeadline(deadline); err != nil {
		return asClientGone(err)
	}
	stop := context.AfterFunc(j.Context(), func() { _ = setDeadline(time.Now()) })
	err := transfer()
	if !stop() {
		j.w.Header().Set("Connection", "close") // The new deadline must not strike a later request.
		if cause := context.Cause(j.Context()); err == nil || errors.Is(cause, share.ErrStopped) {
			return cause
		}
	}
	return err
}
