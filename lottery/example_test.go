package lottery_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
)

func Example() {
	ctx := context.Background()
	dir := check(os.MkdirTemp("", "venn-example-"))
	defer os.RemoveAll(dir)
	app := check(venn.Open(ctx, venn.Options{Dir: dir}))
	defer app.Close()

	check(app.Lotteries.Create(ctx, "spring", lottery.Terms{Prizes: []lottery.Prize{{Name: "Teapot", Count: 2}}}))
	check(app.Lotteries.Enter(ctx, "spring", []string{"ann", "bo", "cy"}, 1))
	closed := check(app.Lotteries.Close(ctx, "spring", "Saturday's town lotto"))

	// Publish closed.Commitment, wait for Saturday, and draw.
	winners := check(app.Lotteries.Draw(ctx, "spring", lottery.DrawRequest{Randomness: "4 8 15 16 23 42"}))

	receipt := check(app.Lotteries.Receipt(ctx, "spring"))
	verdict := check(receipt.Verify(lottery.Published{Commitment: closed.Commitment, Randomness: "4 8 15 16 23 42"}))
	fmt.Println(len(winners), "winners from", verdict.Tickets, "tickets")
	// Output: 2 winners from 3 tickets
}

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
