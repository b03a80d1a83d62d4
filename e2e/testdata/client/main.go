// This program does all three jobs through a client that oapi-codegen generates beside it.
// The test also generates checkExamples, which calls roundTrip for each example of openapi.yaml.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
	"reflect"
	"time"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	checkExamples()
	authorize := WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", "Bearer "+os.Getenv("GRIDSTAKE_TOKEN"))
		return nil
	})
	ctx, c := context.Background(), must(NewClientWithResponses(os.Getenv("GRIDSTAKE_URL"), authorize))
	useClaims(ctx, c)
	useBoards(ctx, c)
}

// roundTrip requires that a generated type holds all of an example, and adds nothing to it.
func roundTrip[Body any](example string) {
	var body Body
	var want, got map[string]any
	check(json.Unmarshal([]byte(example), &body))
	check(json.Unmarshal([]byte(example), &want))
	check(json.Unmarshal(must(json.Marshal(body)), &got))
	// By default a field is a pointer, and nil is left out. To send null takes the generator's option nullable-type.
	maps.DeleteFunc(want, func(_ string, value any) bool { return value == nil })
	if !reflect.DeepEqual(got, want) {
		log.Fatalf("%T turns %s into %v", body, example, got)
	}
}

func useClaims(ctx context.Context, c *ClientWithResponses) {
	var plot, left, right RequestedPlot
	check(plot.FromPlot(Plot{{X: 10, Y: 1}, {X: 20, Y: 1}, {X: 10, Y: 2}, {X: 20, Y: 2}}))
	check(left.FromRectangle(Rectangle{X: 10, Y: 1, Width: 5, Height: 1}))
	check(right.FromRectangle(Rectangle{X: 15, Y: 1, Width: 5, Height: 1}))

	claim := must(c.StakeWithResponse(ctx, nil, Stake{Plot: plot, Owner: new("ada")})).JSON201
	fmt.Printf("granted %d to %s, longest side %d\n", claim.Id, *claim.Owner, claim.LongestSide)
	rejection := must(c.StakeWithResponse(ctx, nil, Stake{Plot: plot})).ApplicationproblemJSON409
	fmt.Printf("rejected: %s by %d\n", rejection.Code, rejection.Conflict.Id)
	corners := []Coordinate{10, 1, 20, 1, 10, 2, 20, 2}
	standing := must(c.CheckPlotWithResponse(ctx, &CheckPlotParams{Plot: corners})).JSON200
	fmt.Printf("staked %v, last %v\n", standing.Staked, standing.Last)

	split := Transaction{Changes: []Change{
		{Resize: &ResizeChange{Id: claim.Id, If: &Guard{Owner: new("bo")}, Plot: left}},
		{Stake: &Stake{Owner: new("cy"), Plot: right}},
	}}
	rejection = must(c.TransactWithResponse(ctx, nil, split)).ApplicationproblemJSON409
	fmt.Printf("rejected: %s at %d\n", rejection.Code, *rejection.Index)
	split.Changes[0].Resize.If.Owner = claim.Owner
	halves := must(c.TransactWithResponse(ctx, nil, split)).JSON200.Results
	fmt.Printf("split between %s and %s\n", *halves[0].Claim.Owner, *halves[1].Claim.Owner)

	closing := time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	must(c.PatchAsteroidWithResponse(ctx, "ceres", RulesPatch{ClosesAt: &closing}))
}

func useBoards(ctx context.Context, c *ClientWithResponses) {
	question := TerritoryQuestion{Board: &Board{"..B..", ".B.B.", "B.W.B", ".W.W.", "..W.."}, Point: &Point{X: 0, Y: 1}}
	region := must(c.TerritoryWithResponse(ctx, nil, question)).JSON200.Territory
	fmt.Printf("%s owns %d points\n", region.Owner, len(region.Points))
	game := Game{Sgf: new("(;SZ[7]RU[Chinese]KM[5.5]AB[da:dg]AW[ea:eg])"), Dead: &DeadStones{}}
	fmt.Println(must(c.ScoreWithResponse(ctx, nil, game)).JSON200.Result)

	tiling := must(c.TilingWithResponse(ctx, nil, TilingQuestion{Size: new(int64(4)), Defect: &Point{}})).JSON200
	fmt.Println(len(tiling.Tiles), "tiles")
}
