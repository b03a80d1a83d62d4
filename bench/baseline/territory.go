package main

import (
	"encoding/json"
	"net/http"
	"sort"
)

type byOwner[T any] struct {
	Black T `json:"black"`
	White T `json:"white"`
	None  T `json:"none"`
}

// territory answers for a whole board by breadth-first search, a sort, and encoding/json.
func territory(w http.ResponseWriter, r *http.Request) {
	var request struct{ Board []string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	board := request.Board
	width, height := len(board[0]), len(board)
	owned, seen := byOwner[[]point]{[]point{}, []point{}, []point{}}, make([]bool, width*height)
	for y := range height {
		for x := range width {
			if board[y][x] != '.' || seen[y*width+x] {
				continue
			}
			switch region, black, white := flood(board, seen, point{x, y}); {
			case black == white:
				owned.None = append(owned.None, region...)
			case black:
				owned.Black = append(owned.Black, region...)
			default:
				owned.White = append(owned.White, region...)
			}
		}
	}
	for _, points := range [][]point{owned.Black, owned.White, owned.None} {
		sort.Slice(points, func(i, j int) bool {
			return points[i].X < points[j].X || points[i].X == points[j].X && points[i].Y < points[j].Y
		})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct {
		Width       int              `json:"width"`
		Height      int              `json:"height"`
		Counts      byOwner[int]     `json:"counts"`
		Territories byOwner[[]point] `json:"territories"`
	}{width, height, byOwner[int]{len(owned.Black), len(owned.White), len(owned.None)}, owned})
}

func flood(board []string, seen []bool, start point) (region []point, black, white bool) {
	width := len(board[0])
	region, seen[start.Y*width+start.X] = []point{start}, true
	for i := 0; i < len(region); i++ {
		p := region[i]
		for _, q := range [...]point{{p.X - 1, p.Y}, {p.X + 1, p.Y}, {p.X, p.Y - 1}, {p.X, p.Y + 1}} {
			switch {
			case q.X < 0 || q.Y < 0 || q.X >= width || q.Y >= len(board):
			case board[q.Y][q.X] == 'B':
				black = true
			case board[q.Y][q.X] == 'W':
				white = true
			case !seen[q.Y*width+q.X]:
				region, seen[q.Y*width+q.X] = append(region, q), true
			}
		}
	}
	return region, black, white
}
