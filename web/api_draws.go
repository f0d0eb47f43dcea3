package web

import (
	"cmp"
	"context"
	"io"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
)

func (s *Server) drawRoutes(r routes) {
	handle(r, "POST /lotteries/{id}/rehearsal", "Make a closed copy, marked as a rehearsal, to practise on", s.rehearse)
	handle(r, "POST /lotteries/{id}/close", "End entry and get the commitment", s.closeLottery)
	handle(r, "POST /lotteries/{id}/draws", "Draw winners", s.draw)
	handle(r, "GET /lotteries/{id}/winners", "List the winners", s.listWinners)
	handle(r, "POST /lotteries/{id}/winners/{slot}/replace", "Give a forfeited prize to the next reserve", s.replaceWinner)
	handle(r, "GET /lotteries/{id}/forfeits", "List the forfeits", s.listForfeits)
	handleLotteryFile(r, r.operation("GET /lotteries/{id}/receipt", "Download the receipt that venn verify reads"), "application/json", "-receipt.json",
		schemaOf[lottery.Receipt](r), s.writeReceipt)
	handle(r, "POST /quick-draws", "Create, fill, close and draw a lottery in one step", s.quickDraw)
}

// IdempotencyParam makes a request safe to repeat.
type IdempotencyParam struct {
	Key string `header:"Idempotency-Key" doc:"A repeat of the request with the same key returns the same winners and draws no more"`
}

func (s *Server) rehearse(ctx context.Context, in *LotteryParam) (lottery.Lottery, error) {
	return s.app.Lotteries.Rehearse(ctx, in.ID)
}

type closing struct {
	RandomnessSource string `json:"randomness_source,omitempty" doc:"Where a public random value, not known yet, will come from"`
}

func (s *Server) closeLottery(ctx context.Context, in *struct {
	LotteryParam
	Body *closing
}) (lottery.Lottery, error) {
	return s.app.Lotteries.Close(ctx, in.ID, cmp.Or(in.Body, &closing{}).RandomnessSource)
}

type drawing struct {
	Prize      string `json:"prize,omitempty" doc:"Left out, the prizes are taken in order"`
	Count      int    `json:"count,omitempty" minimum:"1" doc:"Left out, all that are left"`
	Randomness string `json:"randomness,omitempty" doc:"The public value, if a source was named at closing"`
}

func (s *Server) draw(ctx context.Context, in *struct {
	LotteryParam
	IdempotencyParam
	Body *drawing
}) (venn.List[lottery.Winner], error) {
	body := cmp.Or(in.Body, &drawing{})
	winners, err := s.app.Lotteries.Draw(ctx, in.ID, lottery.DrawRequest{
		Prize: body.Prize, Count: body.Count, Randomness: body.Randomness, IdempotencyKey: in.Key,
	})
	return venn.List[lottery.Winner]{Items: winners, Total: len(winners)}, err
}

func (s *Server) listWinners(ctx context.Context, in *lotteryPage) (venn.List[lottery.Winner], error) {
	list, err := s.app.Lotteries.Winners(ctx, in.ID, in.page())
	for i := range list.Items {
		hideFromReader(ctx, &list.Items[i].Code)
	}
	return list, err
}

type forfeiting struct {
	Entry string `json:"entry" doc:"The entry code of the winner who forfeits"`
}

func (s *Server) replaceWinner(ctx context.Context, in *struct {
	LotteryParam
	Slot int `path:"slot"`
	Body forfeiting
}) (lottery.Winner, error) {
	return s.app.Lotteries.Replace(ctx, in.ID, in.Slot, in.Body.Entry)
}

func (s *Server) listForfeits(ctx context.Context, in *lotteryPage) (venn.List[lottery.Forfeit], error) {
	list, err := s.app.Lotteries.Forfeits(ctx, in.ID, in.page())
	for i := range list.Items {
		hideFromReader(ctx, &list.Items[i].Forfeited.Code)
		hideFromReader(ctx, &list.Items[i].Replacement.Code)
	}
	return list, err
}

func (s *Server) writeReceipt(ctx context.Context, w io.Writer, id string) error {
	receipt, err := s.app.Lotteries.Receipt(ctx, id)
	if err != nil {
		return err
	}
	return receipt.Write(w)
}

type quickDrawing struct {
	Query string `json:"query"`
	Count int    `json:"count,omitempty" minimum:"1" default:"1"`
	Prize string `json:"prize,omitempty"`
	ID    string `json:"id,omitempty" doc:"The new lottery's name; made up if left out"`
}

func (s *Server) quickDraw(ctx context.Context, in *struct {
	IdempotencyParam
	Body quickDrawing
}) (lottery.QuickResult, error) {
	return s.app.QuickDraw(ctx, lottery.QuickDraw{
		ID: in.Body.ID, Prize: in.Body.Prize, Count: in.Body.Count, Query: in.Body.Query, IdempotencyKey: in.Key,
	})
}
