package claims

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"gridstake/internal/journal"
	"gridstake/internal/journal/sqlite"
	"gridstake/internal/land"
)

// The tests of a running registry are in simulated time, where synctest.Wait returns once the sequencer has nothing to
// do.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fault stands between the sequencer and one commit of a real journal.
type fault func(commit func() error) error

var errInjected = errors.New("injected")

func notStored(func() error) error        { return errInjected }
func butStored(commit func() error) error { return errors.Join(commit(), errInjected) }

// A rig is a running registry whose commits and clock the test controls.
type rig struct {
	*Registry
	faulty *faultyJournal
	log    *logBook
	ended  chan error // gets what Run returns
	stop   func()
}

type faultyJournal struct {
	journal.Journal
	fault      atomic.Pointer[fault]
	clockError atomic.Int64 // a time.Duration
}

func (j *faultyJournal) Append(ctx context.Context, seen land.Revision, decide journal.Decide) error {
	commit := func() error {
		return j.Journal.Append(ctx, seen, func(missed []land.Event, now time.Time) []land.Event {
			return decide(missed, now.Add(time.Duration(j.clockError.Load())))
		})
	}
	if f := j.fault.Load(); f != nil && *f != nil {
		return (*f)(commit)
	}
	return commit()
}

func (r *rig) inject(f fault)                { r.faulty.fault.Store(&f) }
func (r *rig) setClockError(d time.Duration) { r.faulty.clockError.Store(int64(d)) }

type logBook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBook) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (r *rig) wantLogged(t *testing.T, words string, times int) {
	t.Helper()
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	if got := strings.Count(r.log.text.String(), words); got != times {
		t.Errorf("the log has %q %d times, want %d:\n%s", words, got, times, &r.log.text)
	}
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "j.db") }

// start runs a registry over a new SQLite journal.
func start(t *testing.T, config Config) *rig {
	t.Helper()
	return startAt(t, newPath(t), config)
}

func startAt(t *testing.T, path string, config Config) *rig {
	t.Helper()
	j, err := sqlite.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return startOn(t, j, config)
}

func startOn(t *testing.T, j journal.Journal, config Config) *rig {
	t.Helper()
	r := launch(t, j, config)
	select {
	case <-r.Loaded():
	case err := <-r.ended:
		t.Fatal(err)
	}
	return r
}

// launch does not wait for the journal to load.
func launch(t *testing.T, j journal.Journal, config Config) *rig {
	t.Helper()
	if config.MaxClaims == 0 {
		config.MaxClaims, config.MaxPending = 1<<20, 1<<20
	}
	r := &rig{faulty: &faultyJournal{Journal: j}, log: &logBook{}, ended: make(chan error, 1)}
	config.Log = slog.New(slog.NewTextHandler(r.log, nil))
	r.Registry = New(r.faulty, config)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		r.ended <- r.Run(ctx)
		close(r.ended)
	}()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := errors.Join(<-r.ended, j.Close()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.stop)
	return r
}

// pause makes the next commit wait. It returns once one does, with a function that lets it go on.
func (r *rig) pause(submit func()) (resume func()) {
	resumed := make(chan struct{})
	r.inject(func(commit func() error) error {
		r.inject(nil)
		<-resumed
		return commit()
	})
	go submit()
	synctest.Wait()
	return func() { close(resumed) }
}

// pass lets some time go by, and the registry do all that falls in it.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func plot(x, y, width, height int32) land.Plot {
	return land.Span(land.Coord{X: x, Y: y}, land.Coord{X: x + width, Y: y + height})
}

func stakeOf(owner string, p land.Plot) Stake {
	return Stake{Asteroid: land.DefaultAsteroid, Owner: owner, Plot: p}
}

// row is n stakes for the squares of a row.
func row(y int32, n int) []Stake {
	stakes := make([]Stake, n)
	for x := range stakes {
		stakes[x] = stakeOf("bo", plot(int32(x), y, 1, 1))
	}
	return stakes
}

func put(name string, rules land.Rules) RulesChange {
	return RulesChange{Asteroid: name, MayCreate: true, Change: func(land.Rules) (land.Rules, error) { return rules, nil }}
}

func (r *rig) setRules(t *testing.T, rules land.Rules) {
	t.Helper()
	if _, _, err := r.ChangeRules(admin, put(land.DefaultAsteroid, rules)); err != nil {
		t.Fatal(err)
	}
}

var admin = Actor{}

func player(name string) Actor { return Actor{Name: name, Player: true} }

func (r *rig) stakeEach(stakes ...Stake) ([]Decision, error) {
	changes := make([]Change, len(stakes))
	for i := range stakes {
		changes[i] = &stakes[i]
	}
	return r.ApplyEach(admin, changes...)
}

// change returns the decision of one change, with any error as its rejection.
func (r *rig) change(c Change) Decision {
	decisions, err := r.ApplyEach(admin, c)
	if err != nil {
		return rejected(err)
	}
	return decisions[0]
}

func (r *rig) reader(t *testing.T) Reader {
	t.Helper()
	reader, err := r.CatchUp(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

// stake returns the decision of the first of some stakes.
func (r *rig) stake(t *testing.T, stakes ...Stake) Decision {
	t.Helper()
	decisions, err := r.stakeEach(stakes...)
	if err != nil {
		t.Fatal(err)
	}
	return decisions[0]
}

func (r *rig) isStaked(t *testing.T, p land.Plot) bool {
	t.Helper()
	standing, err := r.Check(t.Context(), land.DefaultAsteroid, p)
	if err != nil {
		t.Fatal(err)
	}
	return standing.Staked
}

func (r *rig) search(t *testing.T, f land.Filter, after land.Position, limit int) HistoryPage {
	t.Helper()
	page, err := r.reader(t).SearchHistory(t.Context(), land.EventFilter{Filter: f}, after, limit)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func (r *rig) list(t *testing.T) []land.Claim {
	t.Helper()
	page, err := r.reader(t).List(t.Context(), land.Filter{}, 0, 1000)
	if err != nil {
		t.Fatal(err)
	}
	return page.Claims
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}
