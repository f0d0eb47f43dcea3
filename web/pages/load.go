package pages

import "golang.org/x/sync/errgroup"

// mostAtOnce keeps one page from taking all the backend's connections.
const mostAtOnce = 6

// together runs a page's independent reads at once, and returns the first error.
func together(reads ...func() error) error {
	var group errgroup.Group
	group.SetLimit(mostAtOnce)
	for _, read := range reads {
		group.Go(read)
	}
	return group.Wait()
}

// each reads something for every input, keeping their order.
func each[In, Out any](inputs []In, read func(In) (Out, error)) ([]Out, error) {
	outputs := make([]Out, len(inputs))
	reads := make([]func() error, len(inputs))
	for i, input := range inputs {
		reads[i] = func() (err error) { outputs[i], err = read(input); return err }
	}
	return outputs, together(reads...)
}
