// Package sgf turns a game record into the position at the end of its first game's main line.
//
// It reads the Smart Game Format as servers and editors write it, which is looser than the standard.
// The bytes become text (charset.go), and the text is walked twice (scan.go): once for what the record
// says about the game (info.go), which may come after the first stones, and once to play it (replay.go, stones.go).
// No tree is built, so a record's depth costs nothing.
package sgf

import "gridstake/internal/engine/board"

// The limits of a record. Past one of them, reading fails with ErrTooLarge.
const (
	MaxBytes   = 4 << 20
	MaxMoves   = 20_000 // in the main line, passes included
	MaxNesting = 20_000
)

// A Record is a game as it stands at the end of its main line.
type Record struct {
	Board    *board.Board
	Captures board.Captures

	Komi     *float64 // nil without KM
	Handicap int      // 0, or at least 2
	Rules    string   // RU, as written
	Result   string   // RE, as written

	// BadKomi and BadHandicap wrap ErrInvalid where KM or HA is not a number. Reading does not fail
	// for that, since the position stands without them and the caller may know better values.
	BadKomi, BadHandicap error

	Marked bool          // the last position has TB or TW
	Dead   []board.Point // the stones under the other colour's mark, sorted

	MoreGames bool // another game follows this one
	Unclosed  bool // the text ends before the main line's closing parenthesis, so moves may be lost
}

// Detect reports whether data looks like SGF, which other text may precede.
func Detect(data []byte) bool {
	data = data[:min(len(data), MaxBytes)]
	if wide := wideEncoding(data); wide != nil {
		return findGame(decode(data, wide)) >= 0
	}
	return findGame(string(data)) >= 0
}

// Read reads the bytes of a file, in any character set.
func Read(data []byte) (*Record, error) {
	if len(data) > MaxBytes {
		return nil, errTooManyBytes
	}
	return read(toText(data))
}

// ReadText reads a record that is already UTF-8, whatever its CA says.
func ReadText(text string) (*Record, error) {
	if len(text) > MaxBytes {
		return nil, errTooManyBytes
	}
	return read(text)
}

func read(text string) (*Record, error) {
	info := gameInfo{}
	shape, err := scan(text, info.note)
	if err != nil {
		return nil, err
	}
	record, err := info.record()
	if err != nil {
		return nil, err
	}
	record.MoreGames, record.Unclosed = findGame(shape.rest) >= 0, shape.unclosed

	game := newReplay(record.Board)
	if _, err := scan(text, game.apply); err != nil {
		return nil, err
	}
	if err := game.finish(record); err != nil {
		return nil, err
	}
	return record, nil
}
