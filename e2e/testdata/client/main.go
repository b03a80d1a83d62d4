// This program does all three jobs through a client that oapi-codegen generates beside it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, c := context.Background(), must(NewClientWithResponses(os.Args[1]))

	plot := Plot{{X: 10, Y: 1}, {X: 20, Y: 1}, {X: 10, Y: 2}, {X: 20, Y: 2}}
	claim := must(c.StakeWithResponse(ctx, Stake{Plot: plot, Owner: new("ada")})).JSON201
	fmt.Printf("granted %d to %s, longest side %d\n", claim.Id, *claim.Owner, claim.LongestSide)
	refusal := must(c.StakeWithResponse(ctx, Stake{Plot: plot})).ApplicationproblemJSON409
	fmt.Printf("refused: %s by %d\n", refusal.Code, refusal.Conflict.Id)
	standing := must(c.CheckPlotWithResponse(ctx, &CheckPlotParams{Plot: []Coordinate{10, 1, 20, 1, 10, 2, 20, 2}})).JSON200
	fmt.Printf("staked %v, last %v\n", standing.Staked, standing.Last)

	left, right := Plot{{X: 10, Y: 1}, {X: 15, Y: 1}, {X: 10, Y: 2}, {X: 15, Y: 2}}, Plot{{X: 15, Y: 1}, {X: 20, Y: 1}, {X: 15, Y: 2}, {X: 20, Y: 2}}
	split := Transaction{Changes: []Change{
		{Resize: &ResizeChange{Id: claim.Id, If: &Guard{Owner: new("bo")}, Plot: left}},
		{Stake: &Stake{Owner: new("cy"), Plot: right}},
	}}
	refusal = must(c.TransactWithResponse(ctx, split)).ApplicationproblemJSON409
	fmt.Printf("refused: %s at %d\n", refusal.Code, *refusal.Index)
	split.Changes[0].Resize.If.Owner = claim.Owner
	halves := must(c.TransactWithResponse(ctx, split)).JSON200.Results
	fmt.Printf("split between %s and %s\n", *halves[0].Claim.Owner, *halves[1].Claim.Owner)

	board := Board{"..B..", ".B.B.", "B.W.B", ".W.W.", "..W.."}
	region := must(c.TerritoryWithResponse(ctx, nil, TerritoryQuestion{Board: &board, Point: &Point{X: 0, Y: 1}})).JSON200.Territory
	fmt.Printf("%s owns %d points\n", region.Owner, len(region.Points))
	game := Game{Sgf: new("(;SZ[7]RU[Chinese]KM[5.5]AB[da:dg]AW[ea:eg])"), Dead: &Points{}}
	fmt.Println(must(c.ScoreWithResponse(ctx, nil, game)).JSON200.Result)

	tiling := must(c.TilingWithResponse(ctx, nil, TilingQuestion{Size: new(int64(4)), Defect: &Point{}})).JSON200
	fmt.Println(len(tiling.Tiles), "tiles")
}
