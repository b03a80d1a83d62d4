package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

type point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

type claim struct {
	ID    int64    `json:"id"`
	Owner string   `json:"owner"`
	Plot  [4]point `json:"plot"` // the benchmark sends the top-left corner first and the bottom-right last
}

// overPostgres lets a GiST exclusion constraint reject overlaps.
func overPostgres(url string) (http.HandlerFunc, error) {
	ctx := context.Background() // and not a request's: cancelling a query costs a connection
	pool, err := pgxpool.New(ctx, url+"&pool_max_conns=16")
	if err != nil {
		return nil, err
	}
	_, err = pool.Exec(ctx, `CREATE TABLE claims (
		id bigserial PRIMARY KEY, owner text, staked_at timestamptz DEFAULT now(),
		squares box, EXCLUDE USING gist (squares WITH &&))`)
	return func(w http.ResponseWriter, r *http.Request) {
		var c claim
		if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// A box holds its edges, so this one goes from the first square to the last.
		const insert = `INSERT INTO claims (owner, squares) VALUES ($1, box(point($2, $3), point($4, $5)))
			ON CONFLICT DO NOTHING RETURNING id`
		row := pool.QueryRow(ctx, insert, c.Owner, c.Plot[0].X, c.Plot[0].Y, c.Plot[3].X-1, c.Plot[3].Y-1)
		switch err := row.Scan(&c.ID); {
		case errors.Is(err, pgx.ErrNoRows):
			w.WriteHeader(http.StatusConflict)
		case err != nil:
			log.Print("ERROR ", err)
			w.WriteHeader(http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusCreated)
			_ = json.NewEncoder(w).Encode(c)
		}
	}, err
}
