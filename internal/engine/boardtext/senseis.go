package boardtext

import (
	"regexp"
	"slices"
	"strings"

	"gridstake/internal/engine/board"
)

// Sensei's Library starts each line of a diagram with "$$". The first may go on with options and a title.

func isSenseis(r row) bool { return strings.HasPrefix(strings.TrimSpace(r.text), "$$") }

var (
	senseisOptions = regexp.MustCompile(`^(?:[BW]c?|c)\d*(?:m\d+)?(?:\s|$)|^(?:\d+|\d*m\d+)(?:\s|$)`)
	senseisWord    = regexp.MustCompile(`[\pL\d]{2}|[^\x00-\x7f\x{a0}]`)
)

func isSenseisTitle(text string) bool {
	if senseisOptions.MatchString(text) {
		return true
	}
	isRow := strings.HasPrefix(strings.TrimSpace(text), "|") || strings.Trim(text, ".,XO \t\u00A0") == ""
	return !isRow && senseisWord.MatchString(text)
}

func readSenseis(d drawing) (*board.Board, error) {
	d = slices.DeleteFunc(slices.Clone(d), row.blank).trim(func(r row) bool { return !isSenseis(r) })
	var rows drawing
	firstMover, closed := board.Black, false
	for i, r := range d {
		text, ok := strings.CutPrefix(strings.TrimSpace(r.text), "$$")
		r.text = strings.TrimSpace(text)
		switch {
		case i == 0 && isSenseisTitle(text):
			if strings.HasPrefix(text, "W") {
				firstMover = board.White
			}
		case ok && (r.blank() || r.text[0] == '[' || r.text[0] == '{'): // a link or an arrow
		case isFrame(r):
			closed = len(rows) > 0
		case !ok || closed:
			return nil, errMoreAt(r.line)
		default:
			r.text = strings.Trim(r.text, "|")
			rows = append(rows, r)
		}
	}
	b, err := rows.board(senseisLegend(rows, firstMover), 0)
	if err != nil {
		return nil, err
	}
	if rows.hasAny("0123456789") && hasCaptives(b) {
		return nil, errorf(ErrInvalid,
			"the diagram's numbered moves capture stones that it still shows: send the position after them")
	}
	return b, nil
}

// senseisLegend has the letters for marked stones and points, and the digits for ten moves in turn.
// A small letter labels an empty point, except in a diagram that was typed with x and o for its only stones.
func senseisLegend(rows drawing, firstMover board.Color) *legend {
	l := newLegend(".,+*CSTM", " \t")
	l.define("abcdefghijklmnopqrstuvwxyz", board.Empty)
	l.define("#YZ", board.Black)
	l.define("@QP", board.White)
	l.define("13579", firstMover)
	l.define("24680", firstMover.Opponent())
	if !rows.hasAny("XOBW#@YZQP") {
		l.define("x", board.Black)
		l.define("o", board.White)
	}
	return l
}

// hasCaptives reports whether any chain lacks a liberty.
func hasCaptives(b *board.Board) bool {
	const withLiberty board.Color = 4 // no stone has this bit
	rest := b.Clone()
	for p := range b.Points() {
		if b.At(p) != board.Empty {
			continue
		}
		for q := range b.Neighbours(p) {
			if b.At(q) != board.Empty {
				rest.Fill(q, withLiberty, nil)
			}
		}
	}
	for p := range b.Points() {
		if b.At(p) != board.Empty && rest.At(p) != withLiberty {
			return true
		}
	}
	return false
}
