package segment

import (
	"slices"
	"strconv"

	"github.com/vennkit/venn/internal/store"
	"github.com/vennkit/venn/tagging/segment/internal/plan"
)

// slicePlace is the index in KEYS of the last of run.lua's own scratch sets, which takes a slice's users.
const slicePlace = 4

// encode lays a request out as run.lua takes it. Only the inputs that the program reads are sent.
func (e *evaluation) encode(partition int, r request) (keys []string, args []any) {
	read := e.inputsOf(r.Program)
	lastScratch := slicePlace + r.Scratch
	if r.slice != nil {
		lastScratch += len(read)
	}
	keys = append(make([]string, 0, lastScratch+len(read)+1), e.store.Catalog(store.Tags, partition))
	for len(keys) < lastScratch {
		keys = append(keys, e.store.Temp(partition, "scratch:"+strconv.Itoa(len(keys))))
	}

	var floors []any
	steps := make([]any, 0, 32)
	places := make(map[int]int, len(read))
	for i, set := range read {
		in := e.inputs[set-1]
		keys = append(keys, in.key(partition))
		if places[set] = len(keys); in.floor != nil {
			floors = append(floors, len(keys), in.floor[partition])
		}
		if r.slice != nil { // the program reads, in the input's place, its share of the slice
			places[set] = lastScratch - i
			share := plan.Step{Into: places[set], Groups: [][]int{{slicePlace}, {len(keys)}}}
			steps = appendStep(steps, share, func(place int) int { return place })
		}
	}
	for _, step := range r.Steps {
		steps = appendStep(steps, step, func(set int) int {
			if set > len(e.inputs) {
				return slicePlace + set - len(e.inputs)
			}
			return places[set]
		})
	}
	if r.into != nil {
		keys = append(keys, r.into(partition))
	}

	mode, amount := r.mode()
	head := append(make([]any, 0, 5+len(e.mentions)), mode, amount, lastScratch, r.patience.Microseconds(), len(e.mentions))
	for i := range e.mentions {
		head = append(head, &e.mentions[i].tag)
	}
	return keys, slices.Concat(head, []any{len(floors) / 2}, floors, []any{len(r.slice)}, store.Args(r.slice), steps)
}

func (r request) mode() (name string, amount int64) {
	switch {
	case r.draw > 0:
		return "draw", int64(r.draw)
	case r.into == nil:
		return "count", 0
	case r.slice == nil:
		return "keep", r.life.Milliseconds()
	}
	return "add", r.life.Milliseconds()
}

// inputsOf returns the numbers of the inputs that a program reads.
func (e *evaluation) inputsOf(program plan.Program) (read []int) {
	for _, step := range program.Steps {
		for _, list := range step.Lists() {
			read = append(read, list...)
		}
	}
	read = slices.DeleteFunc(read, func(set int) bool { return set > len(e.inputs) })
	slices.Sort(read)
	return slices.Compact(read)
}

func appendStep(args []any, step plan.Step, place func(set int) int) []any {
	args = append(args, place(step.Into), step.Votes, len(step.Groups))
	for _, list := range step.Lists() {
		args = append(args, len(list))
		for _, set := range list {
			args = append(args, place(set))
		}
	}
	return args
}
