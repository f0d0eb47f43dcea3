package importer

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vennkit/venn/internal/table"
)

// The words, as table.Key gives them, by which mailing tools say whether an address may be mailed.
var (
	consenting = strings.Fields("subscribed active enabled confirmed optin optedin")
	refusing   = strings.Fields("unsubscribed cleaned bounced blocklisted complained suppressed optout optedout notsubscribed nonsubscribed neversubscribed")
	// undecided words refuse in a column about marketing, but not in one called only "status".
	undecided = strings.Fields("pending unconfirmed invalid redacted transactional")
)

// consent reads whether a row's address must not be mailed.
type consent struct {
	sheet                           *sheet
	marketing, unsubscribed, status int
	// everyone is set for a file that a mailing tool fills only with such addresses.
	everyone bool
}

func consentOf(s *sheet) consent {
	c := consent{sheet: s, marketing: s.column("marketing"), unsubscribed: s.column("unsubscribed"), status: s.column("status")}
	// Mailchimp exports a file for each status. An audience can also have kept
	// UNSUB_TIME as a field of its own, and then the file of subscribers has it too.
	name := strings.ToLower(path.Base(strings.ReplaceAll(s.Name, `\`, "/")))
	c.everyone = (s.has("UNSUB_TIME") || s.has("CLEAN_TIME")) && !strings.HasPrefix(name, "subscribed") && c.status == noColumn ||
		s.has("LEID") && strings.HasPrefix(name, "nonsubscribed")
	return c
}

// stated reports whether the sheet says who may be mailed.
func (c consent) stated() bool {
	return c.everyone || c.marketing != noColumn || c.unsubscribed != noColumn
}

// happened reads a cell that says yes or no, or else gives the time of the event.
func happened(cell string) bool {
	yes, isFlag := table.Flag(cell)
	return cell != "" && (yes || !isFlag)
}

func (c consent) refused(row table.Row) (bool, error) {
	refused := c.everyone || slices.Contains(refusing, table.Key(c.sheet.text(row, c.status)))
	refused = refused || happened(c.sheet.text(row, c.unsubscribed))
	cell := c.sheet.text(row, c.marketing)
	if cell == "" {
		return refused, nil
	}
	if yes, isFlag := table.Flag(cell); isFlag {
		return refused || !yes, nil
	}
	word := table.Key(cell)
	if slices.Contains(refusing, word) || slices.Contains(undecided, word) {
		return true, nil
	}
	if !slices.Contains(consenting, word) {
		return false, c.sheet.blame(c.marketing, fmt.Errorf("%.60q is neither yes nor no", cell))
	}
	return refused, nil
}
