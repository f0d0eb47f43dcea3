package pages

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
)

const (
	winnersOnWall = 40
	publicWinners = 100
)

// shownWinner is a winner as a room full of people may see them: with no address and no voucher code.
type shownWinner struct {
	Slot               int
	Name, Entry, Prize string
}

type stagePage struct {
	lottery.Lottery
	// Next is the prize that the next draw is for; its Left is 0 when all are drawn.
	Next      lottery.Stock
	Spotlight *shownWinner
	Wall      []shownWinner
}

func (s *Site) stage(r request) (_ any, err error) {
	var page stagePage
	if page.Lottery, err = s.app.Lotteries.Get(r, r.ID); err != nil {
		return nil, err
	} else if page.State == lottery.Open {
		return redirect(pathOf("lotteries", page.ID)), nil
	}
	page.Next = nextPrize(page.Prizes, r.Get("prize"))
	winners, err := s.app.Lotteries.AllWinners(r, r.ID)
	if err != nil {
		return nil, err
	}
	slot, _ := strconv.Atoi(r.Get("slot")) // anything else puts nobody in the spotlight
	spotlit := slices.IndexFunc(winners, func(w lottery.Winner) bool { return w.Slot == slot })
	from := max(0, spotlit+1-winnersOnWall)
	if page.Wall, err = s.showWinners(r, winners[from:min(len(winners), from+winnersOnWall)]); err == nil && spotlit >= 0 {
		page.Spotlight = &page.Wall[spotlit-from]
	}
	return page, err
}

// nextPrize is the chosen one while any of it is left. Otherwise it is the least, to save the best for last.
func nextPrize(prizes []lottery.Stock, chosen string) (next lottery.Stock) {
	for _, prize := range prizes {
		if prize.Left > 0 {
			if next = prize; prize.Name == chosen {
				break
			}
		}
	}
	return next
}

func (s *Site) showWinners(r request, winners []lottery.Winner) ([]shownWinner, error) {
	ids := make([]string, len(winners))
	for i, winner := range winners {
		ids[i] = winner.User
	}
	people, err := s.people(r, ids)
	shown := make([]shownWinner, len(winners))
	for i, winner := range winners {
		name := cmp.Or(people[winner.User].Name, winner.User)
		if r.Get("show") == "codes" {
			name = winner.Entry[:8]
		} else if mailbox, domain, isAddress := strings.Cut(name, "@"); isAddress {
			name = fmt.Sprintf("%.2s…@%s", mailbox, domain)
		}
		shown[i] = shownWinner{winner.Slot, name, winner.Entry, winner.Prize}
	}
	return shown, err
}

// drawPage is a published lottery. Its types have no place for an id or a voucher code.
type drawPage struct {
	lottery.Lottery
	Winners   venn.List[lottery.ReceiptWinner]
	Forfeited venn.List[lottery.ReceiptForfeit]
	Lookup    *lottery.PublicEntry
}

func (s *Site) draw(r request) (_ any, err error) {
	page, lotteries := &drawPage{}, s.app.Lotteries
	if page.Lottery, err = lotteries.Public(r, r.ID); err != nil || page.State == lottery.Open {
		return page, err
	}
	if code := strings.TrimSpace(r.Get("entry")); code != "" {
		entry, err := lotteries.PublicEntry(r, r.ID, code)
		if err != nil && !errors.Is(err, venn.ErrInvalid) {
			return nil, err
		}
		page.Lookup = &entry
	}
	if page.Winners, err = lotteries.PublicWinners(r, r.ID, venn.Page{Limit: publicWinners, Cursor: r.Get("cursor")}); err != nil {
		return nil, err
	}
	page.Forfeited, err = lotteries.PublicForfeits(r, r.ID, venn.Page{Limit: publicWinners})
	return page, err
}

func (s *Site) publicReceipt(c *gin.Context) {
	receipt, err := s.app.Lotteries.PublicReceipt(c.Request.Context(), c.Param("id"))
	if err != nil {
		s.fail(c, "lost", err)
		return
	}
	c.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": c.Param("id") + "-receipt.json"}))
	c.Data(http.StatusOK, "application/json", receipt)
}
