package main

import (
	"cmp"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/vennkit/venn"
)

// progressBar shows an import's stages on standard error, if that is a terminal.
type progressBar struct {
	bar  *progressbar.ProgressBar
	last venn.ImportProgress
}

func (p *progressBar) show(now venn.ImportProgress) {
	if now.Stage != p.last.Stage || now.Total != p.last.Total || now.Done < p.last.Done {
		if p.clear(); term.IsTerminal(int(os.Stderr.Fd())) {
			const unknown = -1
			p.bar = progressbar.NewOptions64(cmp.Or(now.Total, unknown),
				progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(now.Stage),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
	}
	if p.last = now; p.bar != nil {
		_ = p.bar.Set64(now.Done) // a bar that cannot be drawn is no reason to stop
	}
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
