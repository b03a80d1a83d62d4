package api

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"gridstake/internal/api/wire"
	"gridstake/internal/api/wire/claimwire"
	"gridstake/internal/engine/boardtext"
	"gridstake/internal/fair"
	"gridstake/internal/land"
)

// This file says what the expensive requests cost, so that clients can share the server fairly. The route table gives
// such a request a fair.Job, and its handler calls schedule with one of the costs below before it does the work.
// Single changes, and reads of one claim, cost nothing here.

const mib = 1 << 20

// What all jobs may hold at once, unless Config says less.
const (
	maxMemory  = 256 * mib
	maxExports = 16 // each of which keeps a view of the store
	maxFeeds   = 4096
)

// grace is how long a job waits for others to end by themselves, before one of them is evicted.
const grace = 500 * time.Millisecond

// resources are all that the clients share.
type resources struct {
	memory, exports, feeds *fair.Semaphore

	// A time slice cannot be preempted, so short ones have other schedulers than long ones. The journal has its own,
	// so that boards and tilings go on while a database hangs. So do feeds: in a rush thousands of them always
	// want a slice, and a page of claims would wait for them all.
	longTasks  *fair.Scheduler // a board, a score, a picture, a map tile or a search of the store
	shortTasks *fair.Scheduler // a page of claims, or the next part of a response
	feedWrites *fair.Scheduler // the next part of a feed
	longReads  *fair.Scheduler // a search of the journal
	shortReads *fair.Scheduler // consecutive events of the journal
	decodes    *fair.Scheduler // a batch or a transaction; these are the rush, so it does not throttle them
}

func newResources(c Config, inRush func() bool) resources {
	cores := runtime.GOMAXPROCS(0)
	atMost := func(limit, configured int) int { return min(limit, cmp.Or(configured, limit)) }
	return resources{
		memory:  &fair.Semaphore{Size: atMost(maxMemory, c.MaxJobMemory), Grace: grace, Timeout: fair.Timeout},
		exports: &fair.Semaphore{Size: maxExports, Grace: grace, Timeout: fair.Timeout},
		feeds:   &fair.Semaphore{Size: atMost(maxFeeds, c.MaxFeeds)}, // A feed does not end by itself, so nobody waits.

		longTasks:  fair.NewScheduler(cores, inRush),
		shortTasks: fair.NewScheduler(cores, inRush),
		feedWrites: fair.NewScheduler(cores, inRush),
		longReads:  fair.NewScheduler(1, inRush),
		shortReads: fair.NewScheduler(1, inRush),
		decodes:    fair.NewScheduler(max(1, cores/2), func() bool { return false }),
	}
}

// A jobKind is a kind of job, as the metrics name it.
type jobKind string

const (
	cheap        jobKind = ""      // no job
	batchJob     jobKind = "batch" // or transaction
	exportJob    jobKind = "export"
	feedJob      jobKind = "feed"
	historyJob   jobKind = "history"
	listJob      jobKind = "list"
	mapTileJob   jobKind = "map_tile"
	scoreJob     jobKind = "score"
	territoryJob jobKind = "territory"
	tilingJob    jobKind = "tiling"
)

var jobKinds = []jobKind{
	batchJob, exportJob, feedJob, historyJob, listJob, mapTileJob, scoreJob, territoryJob, tilingJob,
}

// startJob gives a call its job. The function that it returns ends the job, given the error of the call.
func (s *Server) startJob(c *call, work jobKind) (end func(*error)) {
	semaphore := s.resources.memory
	switch {
	case c.query.Format == wire.CSV:
		work, semaphore = exportJob, s.resources.exports
	case work == feedJob:
		semaphore = s.resources.feeds
	}
	c.job = fair.NewJob(c.r.Context(), s.proxies.clientOf(c.r, c.caller.Caller), semaphore)
	return func(err *error) {
		throttling := c.job.Done()
		if throttling != "" {
			s.metrics.countThrottled(work, throttling)
		}
		if throttling == fair.Evicted && errors.Is(*err, context.Canceled) {
			*err = fair.ErrEvicted
		}
	}
}

// context ends when the call's client has gone, or its job is evicted.
func (c *call) context() context.Context {
	if c.job == nil {
		return c.r.Context()
	}
	return c.job.Context()
}

// A cost is what the next step of a job needs. The zero cost is for a step that is too small to schedule.
type cost struct {
	reserve   int             // bytes of memory, or 1 for an export or a feed; it replaces what the job held before
	scheduler *fair.Scheduler // nil if the step computes next to nothing
	cpu       time.Duration   // that the step takes outside its time slice
}

// schedule waits until the call may take a step. Its time slice lasts until the next step, or until it responds.
func (c *call) schedule(step cost) error {
	if err := c.job.Reserve(step.reserve); err != nil {
		return err
	}
	if c.scheduler = step.scheduler; c.scheduler == nil {
		c.job.Yield()
		return nil
	}
	if err := c.job.Schedule(c.scheduler); err != nil {
		return err
	}
	c.job.Charge(step.cpu)
	return nil
}

// yield ends the call's time slice, if it has one, before it waits for its client.
func (c *call) yield() {
	if c.job != nil {
		c.job.Yield()
	}
}

// What a response needs of the memory.
const (
	streamMemory = mib / 4
	itemMemory   = 2048 // of a page or a batch: a claim with the longest owner and ref, and slack for its buffer
	smallPNG     = 8 * mib
	largePNG     = 48 * mib
)

const (
	// freeDecode is the size of a body that takes about as long to decode as its HTTP exchange does.
	freeDecode = 1 << 10
	// freeSquares is the most that a board or a tiling may cover at no cost. Its response is a single write.
	freeSquares = 32 * 32
	// smallPNGSide is the most squares a side of a small PNG, such as of any real game.
	smallPNGSide = 52
)

func (r *resources) tasks(long bool) *fair.Scheduler {
	if long {
		return r.longTasks
	}
	return r.shortTasks
}

// pageCost is that of a response with some claims or events. A long one holds memory for as long as its client reads,
// or thousands of clients that ask and never read could take it all.
func pageCost(items int) cost {
	if items <= claimwire.DefaultPage {
		return cost{}
	}
	return cost{reserve: items * itemMemory}
}

// decodeCost is that of decoding a batch or a transaction. In a flood, thousands of them would otherwise wait in Go's
// run queue, and a confirm would wait there behind them before it had even been read. A body that names a confirm is
// decoded at once, since only then can it reach the priority lane.
func (r *resources) decodeCost(body []byte, admin bool) cost {
	step := cost{reserve: max(0, len(body)-freeBody)}
	if len(body) > freeDecode && (!admin || !claimwire.MentionsConfirm(body)) {
		step.scheduler = r.decodes
	}
	return step
}

// listCost is high for a list that may look at far more claims than it returns.
func (r *resources) listCost(l claimwire.Listing) cost {
	return cost{scheduler: r.tasks(l.Longest || !l.Filter.Box.Empty())}
}

// exportCost is high with a filter, which may skip many claims between two writes.
func (r *resources) exportCost(f land.Filter) cost {
	return cost{reserve: 1, scheduler: r.tasks(f != land.Filter{})}
}

func (r *resources) historyCost(f land.EventFilter) cost {
	if f == (land.EventFilter{}) {
		return cost{scheduler: r.shortReads}
	}
	return cost{scheduler: r.longReads}
}

// feedCost is that of opening a feed. The event that it resumes after may have to be read from the journal.
func (r *resources) feedCost(asked claimwire.Subscription) cost {
	if asked.After == nil {
		return cost{reserve: 1}
	}
	return cost{reserve: 1, scheduler: r.shortReads}
}

// tileCost is the CPU time of an HTTP exchange. Even cached tiles would slow a rush, as each viewer asks for a dozen.
func (r *resources) tileCost() cost { return cost{scheduler: r.shortTasks, cpu: 55 * time.Microsecond} }

// parseCost is that of reading a board from a body: the body, its rows, the board and what a flood fill needs.
func (r *resources) parseCost(bodySize int) cost {
	if bodySize <= freeBody {
		return cost{}
	}
	squares := min(bodySize, boardtext.MaxSide*boardtext.MaxSide)
	return cost{reserve: 2*bodySize + 3*squares + streamMemory, scheduler: r.longTasks}
}

// floodCost is that of a flood fill: the board, a copy to flood, and what that finds.
func (r *resources) floodCost(squares int) cost {
	if squares <= freeSquares {
		return cost{}
	}
	return cost{reserve: 3*squares + streamMemory, scheduler: r.tasks(squares > freeBody)}
}

// gridCost is that of streaming a board or a tiling, for which some bytes a square are kept until the end.
func (r *resources) gridCost(squares, bytesPerSquare int) cost {
	if squares <= freeSquares {
		return cost{}
	}
	return cost{reserve: squares*bytesPerSquare + streamMemory, scheduler: r.shortTasks}
}

func (r *resources) tilingCost(format wire.Format, width, height int64) cost {
	switch {
	case isPicture(format):
		return r.pictureCost(format, max(width, height))
	case format == wire.Text: // It keeps the number of each square's tile.
		return r.gridCost(int(width*height), 4)
	}
	return r.gridCost(int(width*height), 0)
}

func (r *resources) pictureCost(format wire.Format, longestSide int64) cost {
	switch {
	case format == wire.SVG:
		return cost{reserve: streamMemory, scheduler: r.shortTasks}
	case longestSide <= smallPNGSide:
		return cost{reserve: smallPNG, scheduler: r.longTasks}
	}
	return cost{reserve: largePNG, scheduler: r.longTasks}
}

// scoreCost leaves out the 2 MiB of the playouts. They last only for the time slice, so the scheduler bounds them.
func (r *resources) scoreCost(format wire.Format, bodySize int) cost {
	if isPicture(format) {
		return cost{reserve: 2*bodySize + smallPNG, scheduler: r.longTasks}
	}
	return cost{reserve: 2 * bodySize, scheduler: r.longTasks}
}
