package pages

import (
	"errors"
	"slices"
	"strings"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/lottery"
)

const (
	entrantsShown = 8
	forfeitsShown = 100
)

func (s *Site) lotteries(r request) (any, error) { return s.app.Lotteries.List(r, r.page()) }

// lotterySetup is the form for a new lottery, or for the terms of the one named.
func (s *Site) lotterySetup(r request) (any, error) {
	if r.ID == "" {
		return lottery.Lottery{Prizes: []lottery.Stock{{Count: 1}}}, nil
	}
	return s.app.Lotteries.Get(r, r.ID)
}

// totalStock adds up all of a lottery's prizes.
func totalStock(prizes []lottery.Stock) (total lottery.Stock) {
	for _, prize := range prizes {
		total.Count += prize.Count
		total.Drawn += prize.Drawn
		total.Left += prize.Left
		total.Unawarded += prize.Unawarded
		total.Vouchers += prize.Vouchers
	}
	return total
}

type lotteryPage struct {
	lottery.Lottery
	Winners   venn.List[lottery.Winner]
	Entries   []lottery.Entrant
	Forfeited venn.List[lottery.Forfeit]
	// People has everyone whom the lists above name, by id.
	People map[string]named
}

func (s *Site) lottery(r request) (_ any, err error) {
	page, lotteries := &lotteryPage{}, s.app.Lotteries
	if page.Lottery, err = lotteries.Get(r, r.ID); err != nil {
		return nil, err
	}
	err = together(
		func() (err error) { page.Winners, err = lotteries.Winners(r, r.ID, r.page()); return err },
		func() (err error) {
			page.Forfeited, err = lotteries.Forfeits(r, r.ID, venn.Page{Limit: forfeitsShown})
			return err
		},
		func() (err error) { page.Entries, err = s.entrants(r); return err },
	)
	if err != nil {
		return nil, err
	}
	var ids []string
	for i, winner := range page.Winners.Items {
		ids = append(ids, winner.User)
		if s.host.ReadOnly(r) {
			page.Winners.Items[i].Code = ""
		}
	}
	for _, entrant := range page.Entries {
		ids = append(ids, entrant.User)
	}
	for _, forfeit := range page.Forfeited.Items {
		ids = append(ids, forfeit.Forfeited.User, forfeit.Replacement.User)
	}
	page.People, err = s.people(r, ids)
	return page, err
}

// entrants returns the one searched for, or else the first few.
func (s *Site) entrants(r request) ([]lottery.Entrant, error) {
	search := strings.TrimSpace(r.Get("entrant"))
	if search == "" {
		list, err := s.app.Lotteries.Entrants(r, r.ID, venn.Page{Limit: entrantsShown})
		return list.Items, err
	}
	found, err := s.findUser(r, search)
	if err != nil {
		return nil, err
	}
	entrant, err := s.app.Lotteries.Entrant(r, r.ID, append(found, search)[0])
	if errors.Is(err, venn.ErrNotFound) || errors.Is(err, venn.ErrInvalid) {
		return nil, nil
	}
	return []lottery.Entrant{entrant}, err
}

func (s *Site) people(r request, ids []string) (map[string]named, error) {
	slices.Sort(ids)
	names, err := s.names(r, aUser, slices.Compact(ids))
	byID := map[string]named{}
	for _, name := range names {
		byID[name.ID] = name
	}
	return byID, err
}
