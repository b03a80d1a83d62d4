package sgf

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"gridstake/internal/engine/board"
)

const (
	usualSide = 19
	maxSide   = board.MaxSetSide // a to z, then A to Z
)

// gameInfo holds the properties that describe the whole game. They belong in the first node, but editors
// also put them later, repeat them, and leave them blank: the first that says something counts.
type gameInfo struct {
	game, size, komi, handicap, rules, result property
	fromFox                                   bool
}

func (info *gameInfo) note(p property) error {
	var kept *property
	switch p.name {
	case "GM":
		kept = &info.game
	case "SZ":
		kept = &info.size
	case "KM":
		kept = &info.komi
	case "HA":
		kept = &info.handicap
	case "RU":
		kept = &info.rules
	case "RE":
		kept = &info.result
	case "AP":
		info.fromFox = info.fromFox || strings.Contains(strings.ToLower(p.value), "foxwq")
	}
	if kept != nil && kept.value == "" {
		p.value = p.simpleText()
		*kept = p
	}
	return nil
}

// record returns the game before its first stone.
func (info *gameInfo) record(from document) (*Record, error) {
	if game := info.game.value; game != "" && game != "1" && !strings.EqualFold(game, "go") {
		return nil, info.game.errorf(ErrInvalid, "GM is %s, which is another game: Go is 1", Quote(game))
	}
	empty, err := info.emptyBoard()
	if err != nil {
		return nil, err
	}
	record := &Record{Board: empty, Rules: info.rules.value, Result: info.result.value, FromFox: info.fromFox}
	record.Outcome = parseResult(record.Result, info.fromFox)
	record.BadRules, record.BadResult = from.undecoded(info.rules), from.undecoded(info.result)
	record.Komi, err = info.readKomi()
	record.BadKomi = from.explain(err)
	handicap, err := info.readHandicap()
	record.BadHandicap, record.NoKomiHandicap = from.explain(err), handicap == 1
	if handicap >= 2 {
		record.Handicap = handicap
	}
	return record, nil
}

var sizeForm = regexp.MustCompile(`^(\d+)(?: ?[:x] ?(\d+))?$`)

func (info *gameInfo) emptyBoard() (*board.Board, error) {
	if info.size.value == "" {
		return board.New(usualSide, usualSide), nil
	}
	kind := ErrInvalid
	if parts := sizeForm.FindStringSubmatch(plainNumbers(info.size.value)); parts != nil {
		columns, _ := strconv.Atoi(parts[1])
		rows := columns
		if parts[2] != "" {
			rows, _ = strconv.Atoi(parts[2])
		}
		if max(columns, rows) > maxSide {
			kind = ErrTooLarge
		} else if min(columns, rows) >= 1 {
			return board.New(columns, rows), nil
		}
	}
	return nil, info.size.errorf(kind, "SZ is %s, but must be a side from 1 to %d, or columns:rows",
		Quote(info.size.value), maxSide)
}

// komiLabel matches the "Black gives" or "komi" that some records put before the amount.
var komiLabel = regexp.MustCompile(`^(?:[黑黒]?[贴貼][还還目]?|コミ|込み?|덤|komi):? ?`)

// readKomi returns KM in points, as far as the record alone tells its unit.
func (info *gameInfo) readKomi() (*float64, error) {
	if info.komi.value == "" {
		return nil, nil
	}
	written, ok := parseAmount(komiLabel.ReplaceAllString(plainNumbers(info.komi.value), ""))
	if !ok {
		return nil, info.komi.errorf(ErrInvalid, "KM is %s, which is not a number of points: correct it, or give komi",
			Quote(info.komi.value))
	}
	komi := written.value
	switch points, isFox := foxKomi[math.Abs(komi)]; {
	case written.inStones:
		komi *= 2
	case isFox:
		komi = math.Copysign(points, komi)
	case info.fromFox && math.Mod(komi, 25) == 0:
		komi /= 100
	}
	if math.Abs(komi) > MaxKomi {
		return nil, info.komi.errorf(ErrInvalid, "KM is %s, but must be from %d to %d: correct it, or give komi",
			Quote(info.komi.value), -MaxKomi, MaxKomi)
	}
	return &komi, nil
}

// Fox writes komi in hundredths of a point or, under Chinese rules, of a stone, which is two points. These
// values are no real komi, so they count even where an editor has since put its own name in AP.
var foxKomi = map[float64]float64{275: 5.5, 550: 5.5, 325: 6.5, 650: 6.5, 350: 7, 700: 7, 375: 7.5, 750: 7.5}

var (
	handicapForm = regexp.MustCompile(`^[让讓]?([+-]?\d{1,9})(?:\.0*)? ?(?:stones?|子|점)?$`)
	// Terms of play with no handicap stones: an even game is HA[0], and Black's first move with no komi is HA[1].
	termsOfPlay = map[string]int{"": 0, "互先": 0, "分先": 0, "호선": 0, "先": 1, "定先": 1, "先相先": 1, "让先": 1, "讓先": 1, "정선": 1}
)

// readHandicap returns HA as it is written, which may be less than 2.
func (info *gameInfo) readHandicap() (int, error) {
	if stones, isTerm := termsOfPlay[info.handicap.value]; isTerm {
		return stones, nil
	}
	parts := handicapForm.FindStringSubmatch(plainNumbers(info.handicap.value))
	if parts == nil {
		return 0, info.handicap.errorf(ErrInvalid, "HA is %s, which is not a number of stones: correct it, or give handicap",
			Quote(info.handicap.value))
	}
	stones, _ := strconv.Atoi(parts[1])
	if stones > MaxHandicap {
		return 0, info.handicap.errorf(ErrInvalid, "HA is %s, but must be at most %d: correct it, or give handicap",
			Quote(info.handicap.value), MaxHandicap)
	}
	return stones, nil
}
