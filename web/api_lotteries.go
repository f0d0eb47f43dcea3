package web

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/lottery"
)

func (s *Server) lotteryRoutes() {
	r := s.section("Lotteries")
	handle(r, "GET /lotteries", "List lotteries, newest first", s.listLotteries)
	handle(r, "GET /lotteries/{id}", "Describe a lottery", s.getLottery)
	handle(r, "PUT /lotteries/{id}", "Create a lottery, or change the terms of an open one", s.putLottery)
	handleEmpty(r, "DELETE /lotteries/{id}", "Delete a lottery that was never drawn, or a rehearsal", s.deleteLottery)

	handle(r, "GET /lotteries/{id}/entries", "List the entrants", s.listEntrants)
	handle(r, "POST /lotteries/{id}/entries", "Enter users, or everyone a query matches", s.enter)
	handle(r, "GET /lotteries/{id}/entries/{user}", "Look up an entrant's code", s.getEntrant)
	handleEmpty(r, "DELETE /lotteries/{id}/entries/{user}", "Remove an entry while the lottery is open", s.withdraw)
	handleLotteryFile(r, r.operation("GET /lotteries/{id}/entry-codes", "Download every entrant's code"), "text/csv; charset=utf-8", "-entry-codes.csv",
		&huma.Schema{Type: huma.TypeString}, func(ctx context.Context, w io.Writer, id string) error {
			return s.app.ExportEntryCodes(ctx, w, id, !readOnly(ctx))
		})

	s.drawRoutes(r)

	handle(r, "PUT /lotteries/{id}/public", "Publish a lottery at /draws/{id}", s.publish(true))
	handle(r, "DELETE /lotteries/{id}/public", "Take a lottery's public page down", s.publish(false))
	handle(r, "GET /lotteries/{id}/public", "Describe a lottery only if it is published", s.getPublicLottery)
	handle(r, "GET /lotteries/{id}/public/winners", "List a published lottery's winners by entry code", s.listPublicWinners)
	handle(r, "GET /lotteries/{id}/public/entries/{entry}", "Look up an entry code in a published lottery", s.getPublicEntry)
}

// LotteryParam is the lottery that a route is about.
type LotteryParam struct {
	ID string `path:"id"`
}

type lotteryPage struct {
	LotteryParam
	PageParams
}

type entrantParams struct {
	LotteryParam
	User string `path:"user"`
}

// handleLotteryFile registers a route that replies with a file, named after the lottery, which may be too large to buffer.
func handleLotteryFile(r routes, op huma.Operation, mediaType, ending string, schema *huma.Schema, write func(context.Context, io.Writer, string) error) {
	op.Parameters = []*huma.Param{{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
	op.Responses = map[string]*huma.Response{"200": {Description: "The file", Content: map[string]*huma.MediaType{mediaType: {Schema: schema}}}}
	r.handleStream(op, r.admitEntries, func(c *gin.Context) {
		id := c.Param("id")
		r.sendFile(c, id+ending, mediaType, func(w io.Writer) error { return write(c.Request.Context(), w, id) })
	})
}

func (s *Server) listLotteries(ctx context.Context, in *PageParams) (venn.List[lottery.Lottery], error) {
	return s.app.Lotteries.List(ctx, in.page())
}

func (s *Server) getLottery(ctx context.Context, in *LotteryParam) (lottery.Lottery, error) {
	return s.app.Lotteries.Get(ctx, in.ID)
}

func (s *Server) putLottery(ctx context.Context, in *struct {
	LotteryParam
	Body lottery.Terms
}) (lottery.Lottery, error) {
	return s.app.Lotteries.Put(ctx, in.ID, in.Body)
}

func (s *Server) deleteLottery(ctx context.Context, in *LotteryParam) error {
	return s.app.Lotteries.Delete(ctx, in.ID)
}

type newEntries struct {
	Users   []bodyID `json:"users,omitempty"`
	Query   string   `json:"query,omitempty"`
	Tickets int      `json:"tickets,omitempty" minimum:"1" doc:"For each of them, in place of what they had. Left out, a new entrant gets 1."`
}

type entriesAdded struct {
	Added int `json:"added" doc:"How many were not entered before"`
}

func (s *Server) enter(ctx context.Context, in *struct {
	LotteryParam
	Body newEntries
}) (out entriesAdded, err error) {
	switch body := in.Body; {
	case body.Query == "" && body.Users != nil:
		out.Added, err = s.app.Lotteries.Enter(ctx, in.ID, idStrings(body.Users), body.Tickets)
	case body.Query != "" && len(body.Users) == 0:
		out.Added, err = s.app.EnterQuery(ctx, in.ID, body.Query, body.Tickets)
	default:
		err = fault.Invalid("give either users or a query")
	}
	return out, err
}

func (s *Server) listEntrants(ctx context.Context, in *lotteryPage) (venn.List[lottery.Entrant], error) {
	list, err := s.app.Lotteries.Entrants(ctx, in.ID, in.page())
	for i := range list.Items {
		hideFromReader(ctx, &list.Items[i].Salt)
	}
	return list, err
}

func (s *Server) getEntrant(ctx context.Context, in *entrantParams) (lottery.Entrant, error) {
	entrant, err := s.app.Lotteries.Entrant(ctx, in.ID, in.User)
	hideFromReader(ctx, &entrant.Salt)
	return entrant, err
}

// hideFromReader blanks a secret if the request came with the read-only token.
func hideFromReader(ctx context.Context, secret *string) {
	if readOnly(ctx) {
		*secret = ""
	}
}

func (s *Server) withdraw(ctx context.Context, in *entrantParams) error {
	return s.app.Lotteries.Withdraw(ctx, in.ID, in.User)
}

func (s *Server) publish(public bool) func(context.Context, *LotteryParam) (lottery.Lottery, error) {
	return func(ctx context.Context, in *LotteryParam) (lottery.Lottery, error) {
		return s.app.Lotteries.Publish(ctx, in.ID, public)
	}
}

func (s *Server) getPublicLottery(ctx context.Context, in *LotteryParam) (lottery.Lottery, error) {
	return s.app.Lotteries.Public(ctx, in.ID)
}

func (s *Server) listPublicWinners(ctx context.Context, in *lotteryPage) (venn.List[lottery.ReceiptWinner], error) {
	return s.app.Lotteries.PublicWinners(ctx, in.ID, in.page())
}

func (s *Server) getPublicEntry(ctx context.Context, in *struct {
	LotteryParam
	Entry string `path:"entry"`
}) (lottery.PublicEntry, error) {
	return s.app.Lotteries.PublicEntry(ctx, in.ID, in.Entry)
}
