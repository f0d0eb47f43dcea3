package engine

import (
	"io"

	"github.com/vennkit/venn/internal/engine/command"
	"github.com/vennkit/venn/internal/engine/dict"
	"github.com/vennkit/venn/internal/engine/resp"
)

// A pipeline feeds a session the commands that have arrived. It parses a few
// ahead, so that their data can be fetched together. Call Fill only once it is drained.
type pipeline struct {
	*resp.Reader
	session *command.Session
	ahead   [][][]byte
	next    int   // in ahead
	refusal error // what came after ahead, if it was not a command
}

func newPipeline(session *command.Session, src io.Reader) *pipeline {
	return &pipeline{Reader: resp.NewReader(src), session: session}
}

// execute runs buffered commands until their replies reach limit bytes or the
// session ends. It reports whether it ran them all.
func (p *pipeline) execute(limit int) (drained bool) {
	defer p.session.Release()
	for p.session.Buffered() < limit && !p.session.Ending() {
		if p.next == len(p.ahead) && p.refusal == nil {
			p.parseAhead()
		}
		switch {
		case p.next < len(p.ahead):
			p.session.Execute(p.ahead[p.next])
			p.next++
		case p.refusal != nil:
			p.session.Refuse(p.refusal)
		default:
			return true
		}
	}
	return false
}

func (p *pipeline) parseAhead() {
	most := dict.PrefetchWidth
	if p.Limits = resp.DefaultLimits; !p.session.Authenticated() {
		p.Limits, most = resp.BeforeAuth, 1
	}
	clear(p.ahead)
	for p.ahead, p.next = p.ahead[:0], 0; len(p.ahead) < most; {
		var args [][]byte
		if args, p.refusal = p.Next(); args == nil {
			break
		}
		p.ahead = append(p.ahead, args)
	}
	p.session.Prefetch(p.ahead)
}
