package demo

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/vennkit/venn/social"
	"github.com/vennkit/venn/tagging"
	"github.com/vennkit/venn/tagging/recommend"
)

const firstCustomer = 10001

// shop is all that is generated before anything is stored.
type shop struct {
	random    *rand.Rand
	customers []tagging.Profile
	holders   map[string][]string
	products  []recommend.Item
	likes     []recommend.Like
	follows   []social.Follow
}

func generate(customers int) *shop {
	s := &shop{random: rand.New(rand.NewPCG(1, 2)), holders: map[string][]string{}}
	shelves := s.stock()
	odds := maps.Clone(anyone)
	for _, p := range personas {
		for tag := range p.odds {
			odds[tag] = cmp.Or(anyone[tag], strayInterest)
		}
	}
	tags := slices.Sorted(maps.Keys(odds))
	circles := make([][]string, len(personas))
	for i := range customers {
		id, kind := s.addCustomer(firstCustomer+i), s.pickPersona()
		circles[kind] = append(circles[kind], id)
		for _, tag := range tags {
			if !s.chance(cmp.Or(personas[kind].odds[tag], odds[tag])) {
				continue
			}
			s.holders[tag] = append(s.holders[tag], id)
			for rank, product := range shelves[tag] {
				if s.chance(.5 / float64(rank+1)) {
					s.likes = append(s.likes, recommend.Like{User: id, Item: product})
				}
			}
		}
	}
	for _, circle := range circles {
		s.befriend(circle)
	}
	return s
}

// stock makes the products, and returns their ids by interest.
func (s *shop) stock() map[string][]string {
	shelves := map[string][]string{}
	for _, interest := range interests {
		for _, title := range interest.products {
			id := fmt.Sprintf("sku-%d", 101+len(s.products))
			s.products = append(s.products, recommend.Item{ID: id, Title: title, URL: "https://shop.example/" + id, Tags: []string{interest.tag}})
			shelves[interest.tag] = append(shelves[interest.tag], id)
		}
	}
	return shelves
}

func (s *shop) addCustomer(number int) (id string) {
	id = strconv.Itoa(number)
	given, family, country := s.pick(givenNames), s.pick(familyNames), "country:"+s.pick(countries)
	email := strings.ToLower(fmt.Sprintf("%s.%s%d@example.com", given, family, number-firstCustomer+1))
	s.customers = append(s.customers, tagging.Profile{ID: id, Name: given + " " + family, Email: email})
	s.holders[country] = append(s.holders[country], id)
	return id
}

// befriend has each of a circle follow a few neighbours in it, who often follow back, and one of its stars.
func (s *shop) befriend(circle []string) {
	const reach, stars = 12, 8
	follow := func(a, b string) {
		if a != b {
			s.follows = append(s.follows, social.Follow{Follower: a, Followed: b})
		}
	}
	for i, id := range circle {
		follow(id, s.pick(circle[:min(stars, len(circle))]))
		for range 1 + s.random.IntN(4) {
			other := circle[(i+1+s.random.IntN(reach))%len(circle)]
			if follow(id, other); s.chance(.45) {
				follow(other, id)
			}
		}
	}
}

func (s *shop) pickPersona() int {
	left := s.random.Float64()
	for i, p := range personas {
		if left -= p.share; left < 0 {
			return i
		}
	}
	return 0
}

func (s *shop) chance(odds float64) bool  { return s.random.Float64() < odds }
func (s *shop) pick(from []string) string { return from[s.random.IntN(len(from))] }
