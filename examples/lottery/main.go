// Command lottery draws two winners and verifies the receipt as an entrant would.
// It keeps its store in ./venn-data.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
)

func main() {
	ctx := context.Background()
	app, err := venn.Open(ctx, venn.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(ctx, app), app.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, app *venn.App) error {
	id := "spring-" + time.Now().Format("150405.000") // a drawn lottery stays on record
	if _, err := app.Lotteries.Create(ctx, id, lottery.Terms{Prizes: []lottery.Prize{{Name: "teapot", Count: 2}}}); err != nil {
		return err
	}
	if _, err := app.Lotteries.Enter(ctx, id, []string{"ann", "bob", "cy", "dee"}, 1); err != nil {
		return err
	}
	closed, err := app.Lotteries.Close(ctx, id, "")
	if err != nil {
		return err
	}
	fmt.Println("publish this before the draw:", closed.Commitment)

	winners, err := app.Lotteries.Draw(ctx, id, lottery.DrawRequest{})
	if err != nil {
		return err
	}
	for _, winner := range winners {
		fmt.Println(winner.User, "wins a", winner.Prize)
	}
	receipt, err := app.Lotteries.Receipt(ctx, id)
	if err != nil {
		return err
	}
	if _, err := receipt.Verify(lottery.Published{Commitment: closed.Commitment}); err != nil {
		return err
	}
	fmt.Println("the receipt verifies")
	return nil
}
