package plan

import "slices"

// Step finds who is in at least one set of every group and in no set of Without. Sets are numbered:
// first the graph's inputs from 1, then the program's scratch sets. A step with no groups finds nobody.
// The order within a step is left to the backend, which knows the sizes.
type Step struct {
	Groups  [][]int
	Without []int
	// Votes, if not 0, makes the step find who is in that many more sets of its one group than of Without.
	Votes int
	// Into is the scratch set that takes the result, or 0 for a step that is a result of the program.
	Into int
}

// Lists returns the groups and then Without.
func (s Step) Lists() [][]int { return append(slices.Clip(s.Groups), s.Without) }

// Program is a list of steps to run in order.
type Program struct {
	Steps []Step
	// Scratch is how many scratch sets the steps use.
	Scratch int
}

// Select compiles a program whose one result is s. The input everyone holds every member there is.
func (g *Graph) Select(everyone, s Set) Program {
	if s.isComplement() {
		s = g.And(everyone, s)
	}
	return g.compile([]Set{s})
}

// Count compiles a program for the sizes of sets. The function turns the sizes of the program's results
// into theirs: a complement is counted by subtraction, never built.
func (g *Graph) Count(everyone Set, sets ...Set) (Program, func(results []int64) []int64) {
	var results []Set
	place := map[Set]int{}
	need := func(s Set) {
		if _, ok := place[s]; !ok {
			place[s] = len(results)
			results = append(results, s)
		}
	}
	for _, s := range sets {
		if s.isComplement() {
			need(everyone)
			s = s.Not()
		}
		need(s)
	}
	return g.compile(results), func(results []int64) []int64 {
		sizes := make([]int64, len(sets))
		for i, s := range sets {
			if s.isComplement() {
				sizes[i] = results[place[everyone]] - results[place[s.Not()]]
			} else {
				sizes[i] = results[place[s]]
			}
		}
		return sizes
	}
}

type compiler struct {
	*Graph
	Program
	uses   []int // by node: how many results and other nodes read it
	stored []int // by node: the number of the set that holds it
}

func (g *Graph) compile(results []Set) Program {
	c := compiler{Graph: g, uses: make([]int, len(g.nodes)), stored: make([]int, len(g.nodes))}
	for _, s := range results {
		c.countUse(s)
	}
	for _, s := range results {
		var step Step
		if s != Nobody {
			c.intersect(&step, s, new(int))
		}
		c.Steps = append(c.Steps, step)
	}
	c.reuseScratch()
	return c.Program
}

func (c *compiler) countUse(s Set) {
	if c.uses[s/2]++; c.uses[s/2] > 1 {
		return
	}
	n := c.node(s)
	for _, operand := range slices.Concat(n.anyOf, n.allOf, n.noneOf) {
		c.countUse(operand)
	}
}

// inline reports whether the operands of s can join the step being built, which has width operands so
// far, and counts them if so. A part that others read too is stored instead, so that it is computed once.
func (c *compiler) inline(s Set, width *int) bool {
	n := c.node(s)
	operands := len(n.anyOf) + len(n.allOf) + len(n.noneOf)
	if n.input != 0 || n.votes != 0 || c.uses[s/2] > 1 || *width+operands > maxWidth {
		return false
	}
	*width += operands
	return true
}

// intersect narrows step to the members of s.
func (c *compiler) intersect(step *Step, s Set, width *int) {
	if c.inline(s, width) {
		c.expand(step, c.node(s), width)
	} else {
		step.Groups = append(step.Groups, []int{c.store(s)})
	}
}

func (c *compiler) expand(step *Step, n *node, width *int) {
	if n.anyOf != nil {
		step.Groups = append(step.Groups, c.union(nil, n.anyOf, width))
	}
	for _, operand := range n.allOf {
		c.intersect(step, operand, width)
	}
	step.Without = c.union(step.Without, n.noneOf, width)
}

// union appends sets to list, opening up those that are unions themselves.
func (c *compiler) union(list []int, sets []Set, width *int) []int {
	for _, s := range sets {
		if inner := c.node(s).anyOf; inner != nil && c.inline(s, width) {
			list = c.union(list, inner, width)
		} else {
			list = append(list, c.store(s))
		}
	}
	return list
}

// store returns the number of a set that holds s, adding the step that fills it if there is none yet.
func (c *compiler) store(s Set) int {
	n := c.node(s)
	if n.input != 0 {
		return n.input
	}
	if c.stored[s/2] == 0 {
		var step Step
		if n.votes != 0 {
			step = Step{Groups: [][]int{c.storeEach(n.anyOf)}, Without: c.storeEach(n.noneOf), Votes: n.votes}
		} else {
			c.expand(&step, n, new(len(n.anyOf)+len(n.allOf)+len(n.noneOf)))
		}
		step.Into = c.inputs + len(c.Steps) + 1
		c.Steps = append(c.Steps, step)
		c.stored[s/2] = step.Into
	}
	return c.stored[s/2]
}

func (c *compiler) storeEach(sets []Set) []int {
	list := make([]int, len(sets))
	for i, s := range sets {
		list[i] = c.store(s)
	}
	return list
}

// reuseScratch renumbers scratch sets so that one is overwritten once its last reader has run, which
// keeps a long program's memory small. It works backwards: a set is live from its last read to its store.
func (c *compiler) reuseScratch() {
	renamed := map[int]int{}
	var free []int
	for i := len(c.Steps) - 1; i >= 0; i-- {
		step := &c.Steps[i]
		for _, list := range step.Lists() {
			for j, set := range list {
				if set <= c.inputs {
					continue
				}
				if renamed[set] == 0 {
					if len(free) == 0 {
						c.Scratch++
						free = append(free, c.inputs+c.Scratch)
					}
					renamed[set], free = free[len(free)-1], free[:len(free)-1]
				}
				list[j] = renamed[set]
			}
		}
		if step.Into != 0 {
			step.Into = renamed[step.Into]
			free = append(free, step.Into)
		}
	}
}
