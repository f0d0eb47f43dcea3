package main

import (
	"math"
	"math/rand/v2"
	"strconv"
)

const (
	graphUsers       = 3000
	graphCommunities = 60
	graphEdges       = 45_000
)

// A graphShape says how a generated graph grows. Each new edge leads, with the
// given chances, to someone followed by a followed account, to someone followed
// by a fellow follower, to a member of one of the user's two communities, or else to anyone.
type graphShape struct {
	onward, alike, community float64
	// fame is the spread of how much users attract edges, and returned the share of edges that are returned.
	fame, returned float64
}

var graphShapes = map[string]graphShape{
	"one-way":    {onward: 0.1, alike: 0.3, community: 0.4, fame: 2, returned: 0},
	"mixed":      {onward: 0.25, alike: 0.15, community: 0.45, fame: 1.5, returned: 0.2},
	"friendship": {onward: 0.5, alike: 0, community: 0.45, fame: 0.7, returned: 1},
}

// generate returns the same graph on every call.
func (shape graphShape) generate() *dataset {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(users []int) int { return users[random.IntN(len(users))] }
	// A user is in each of these lists as often as they should be picked from it.
	var active, famous []int
	members, joined := make([][]int, graphCommunities), make([][]int, graphUsers)
	for user := range graphUsers {
		joined[user] = []int{random.IntN(graphCommunities), random.IntN(graphCommunities)}
		for range int(math.Ceil(4 * math.Exp(random.NormFloat64()))) {
			active = append(active, user)
		}
		for range int(math.Ceil(4 * math.Exp(shape.fame*random.NormFloat64()))) {
			community := pick(joined[user])
			famous, members[community] = append(famous, user), append(members[community], user)
		}
	}
	d, out, in := &dataset{}, make([][]int, graphUsers), make([][]int, graphUsers)
	seen := map[[2]int]bool{}
	follow := func(user, other int) {
		if edge := [2]int{user, other}; user != other && !seen[edge] {
			seen[edge], out[user], in[other] = true, append(out[user], other), append(in[other], user)
			d.addFollow([]string{strconv.Itoa(user), strconv.Itoa(other)})
		}
	}
	for len(seen) < graphEdges {
		user, chance := pick(active), random.Float64()
		var choices []int
		switch {
		case chance >= shape.onward+shape.alike+shape.community:
			choices = famous
		case chance >= shape.onward+shape.alike || len(out[user]) == 0:
			choices = members[pick(joined[user])]
		case chance >= shape.onward:
			choices = out[pick(in[pick(out[user])])]
		default:
			choices = out[pick(out[user])]
		}
		if len(choices) > 0 {
			other := pick(choices)
			if follow(user, other); random.Float64() < shape.returned {
				follow(other, user)
			}
		}
	}
	return d
}
