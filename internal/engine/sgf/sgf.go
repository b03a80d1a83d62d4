// Package sgf turns a game record into the position at the end of its first game's main line.
//
// It reads the Smart Game Format as servers and editors write it, which is looser than the standard.
// The bytes become text (charset.go), and the text is walked twice (scan.go): once for what the record
// says about the game (info.go, result.go), which may come after the first stones, and once to play it (replay.go).
// No tree is built, so a record's depth costs nothing.
package sgf

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gridstake/internal/engine/board"
)

// The limits of a record. Past one of them, reading fails with ErrTooLarge.
const (
	MaxBytes   = 4 << 20
	MaxMoves   = 20_000 // in the main line, passes included
	MaxNesting = 20_000
)

// The ranges of KM, which may also be negative, and of HA.
const (
	MaxKomi     = 10_000
	MaxHandicap = maxSide * maxSide
)

// A Record is a game as it stands at the end of its main line.
type Record struct {
	Board    *board.Board
	Captures board.Captures

	Komi     *float64   // nil without KM
	Handicap int        // 0, or at least 2
	Rules    string     // RU, as written
	Result   string     // RE, as written
	Outcome  GameResult // RE, as understood

	// BadKomi and BadHandicap wrap ErrInvalid where KM or HA is not a number in its range. Reading does not fail
	// for that, since the position stands without them and the caller may know better values.
	BadKomi, BadHandicap error
	// BadResult wraps ErrInvalid where RE is garbled, as by a missing or stale CA. BadRules is the same for RU,
	// but holds only if the caller does not know those rules either.
	BadResult, BadRules error

	FromFox        bool     // AP names the Fox server
	NoKomiHandicap bool     // HA is 1, which stands for a game in which Black moves first and gives no komi
	Opening        *Opening // nil if White never moves, or has stones set up

	EndsInPass bool                            // the last move is a pass
	Marked     bool                            // the last position has a point in TB or TW
	EmptyMarks bool                            // it has TB or TW with no point, as some programs write for any game
	Marks      [board.White + 1]board.PointSet // the points of TB and TW, by colour
	Dead       []board.Point                   // the stones under the other colour's mark, sorted

	MoreGames  bool // another game follows this one
	StrayMoves bool // moves follow this game, outside any other
	Unclosed   bool // the text ends before the main line's closing parenthesis, so moves may be lost
}

// An Opening counts the stones that Black has when White first moves. In an even game that is one.
type Opening struct {
	Stones  int
	SetUp   int  // those of them that were there before any move
	Implied bool // the record has HA but no stones, so they were placed as a fixed handicap
}

// Index returns where the first game starts in data, which other text may precede, or -1 if it is not SGF.
func Index(data []byte) int {
	return findGame(string(data[:min(len(data), MaxBytes)]))
}

// Read reads a file in UTF-8, or in the character set that its CA names. The caller decodes a byte order mark.
func Read(data []byte) (*Record, error) {
	if len(data) > MaxBytes {
		return nil, errTooManyBytes
	}
	doc, err := decode(data)
	if err != nil {
		return nil, err
	}
	return read(doc)
}

// ReadText reads a record that is already UTF-8, whatever its CA says.
func ReadText(text string) (*Record, error) {
	if len(text) > MaxBytes {
		return nil, errTooManyBytes
	}
	return read(document{text: text})
}

func read(from document) (*Record, error) {
	info := gameInfo{}
	shape, err := scan(from, info.note)
	if err != nil {
		return nil, from.explain(err)
	}
	record, err := info.record(from)
	if err != nil {
		return nil, err
	}
	record.Unclosed = shape.unclosed
	record.noteWhatFollows(shape.rest)

	game := newReplay(record)
	if _, err := scan(from, game.apply); err != nil {
		return nil, err
	}
	if err := game.finish(record); err != nil {
		return nil, err
	}
	return record, nil
}

var moveNode = regexp.MustCompile(`;\s*(?i:b|w|black|white)\s*\[[a-zA-Z]{2}\]`)

func (r *Record) noteWhatFollows(rest string) {
	if next := findGame(rest); next >= 0 {
		r.MoreGames, rest = true, rest[:next]
	}
	r.StrayMoves = moveNode.MatchString(rest)
}

// Every error of this package wraps one of these, and its message is fit to show to the record's sender.
var (
	// ErrMalformed is text that is not SGF, or whose syntax is broken.
	ErrMalformed = errors.New("malformed SGF")
	// ErrInvalid is well-formed SGF that is not a playable game of Go.
	ErrInvalid = errors.New("invalid SGF")
	// ErrTooLarge is a record past MaxBytes, MaxMoves or MaxNesting, or with a side past 52.
	ErrTooLarge = errors.New("SGF too large")
)

var (
	errTooManyBytes = fmt.Errorf("%w: the limit is %d MiB (%d bytes)", ErrTooLarge, MaxBytes>>20, MaxBytes)
	errNoGame       = fmt.Errorf(`%w: the text holds no game, which would start with "(;"`, ErrMalformed)
)

// A place is a byte of a record's text.
type place struct {
	text   string
	offset int
}

// errorf returns an error of one of the three kinds, which says where it is and why.
func (p place) errorf(kind error, format string, args ...any) error {
	return &recordError{kind, p, fmt.Sprintf(format, args...)}
}

// String counts as an editor does: from 1, in characters, and with any of the three line ends.
func (p place) String() string {
	before := strings.TrimPrefix(p.text[:p.offset], byteOrderMark)
	ends := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	line := before[strings.LastIndexAny(before, "\r\n")+1:]
	return fmt.Sprintf("line %d, column %d", ends+1, utf8.RuneCountInString(line)+1)
}

// A recordError finds its line only when it is shown. That takes a pass over the text, and many are never shown.
type recordError struct {
	kind  error
	where place
	why   string
}

func (e *recordError) Error() string { return fmt.Sprintf("%v at %v: %s", e.kind, e.where, e.why) }
func (e *recordError) Unwrap() error { return e.kind }

// Quote makes a record's own text safe and short enough to put in a message.
func Quote(text string) string {
	const longest = 24
	count := 0
	for i := range text {
		count++
		if count > longest {
			return strconv.Quote(text[:i] + "...")
		}
	}
	return strconv.Quote(text)
}
