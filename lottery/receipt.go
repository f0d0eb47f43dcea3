package lottery

import (
	"errors"
	"fmt"
	"io"

	// Unlike encoding/json, this decoder refuses repeated members and matches
	// names exactly, so a receipt cannot show a reader one list of winners and
	// the verifier another.
	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const receiptVersion = 1

// A Receipt holds everything needed to recompute a lottery's winners, and no
// user id or voucher code.
type Receipt struct {
	Version       int      `json:"version"`
	Lottery       string   `json:"lottery"`
	Notes         []string `json:"notes" doc:"What the receipt proves and what it does not."`
	Rehearsal     bool     `json:"rehearsal"`
	RepeatWinners bool     `json:"repeat_winners"`

	Prizes           []ReceiptPrize `json:"prizes"`
	SeedHash         string         `json:"seed_hash"`
	EntriesHash      string         `json:"entries_hash"`
	RandomnessSource string         `json:"randomness_source"`
	Commitment       string         `json:"commitment"`

	Seed       string           `json:"seed"`
	Randomness string           `json:"randomness"`
	Winners    []ReceiptWinner  `json:"winners" doc:"The present holder of each drawn slot."`
	Forfeits   []ReceiptForfeit `json:"forfeits" doc:"In the order they happened."`
	Checksum   string           `json:"checksum"`

	Entries []ReceiptEntry `json:"entries" doc:"In order of entry code."`
}

// A ReceiptPrize is a prize and the number of slots it has.
type ReceiptPrize struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// A ReceiptEntry is an entrant, known by entry code alone.
type ReceiptEntry struct {
	Entry   string `json:"entry"`
	Tickets int    `json:"tickets"`
}

// A ReceiptWinner is the entry that holds a slot.
type ReceiptWinner struct {
	Slot  int    `json:"slot"`
	Entry string `json:"entry"`
	Prize string `json:"prize"`
}

// A ReceiptForfeit records that Entry lost a slot to Replacement.
type ReceiptForfeit struct {
	Slot        int    `json:"slot"`
	Entry       string `json:"entry"`
	Replacement string `json:"replacement"`
}

// ReadReceipt decodes a receipt's JSON, without verifying it.
func ReadReceipt(from io.Reader) (*Receipt, error) {
	var r Receipt
	// Windows shells put a byte-order mark on redirected output.
	text := transform.NewReader(from, unicode.BOMOverride(transform.Nop))
	err := json.UnmarshalRead(text, &r, json.RejectUnknownMembers(true))
	switch {
	case r.Version > receiptVersion:
		return nil, fmt.Errorf("the receipt is of version %d and this Venn reads version %d: use a newer Venn", r.Version, receiptVersion)
	case err != nil:
		return nil, fmt.Errorf("not a lottery receipt: %w", err)
	case r.Version == 0:
		return nil, errors.New("not a lottery receipt: it has no version")
	}
	return &r, nil
}

// Write encodes the receipt as JSON.
func (r *Receipt) Write(to io.Writer) error {
	return json.MarshalWrite(to, r)
}

// notes says in plain words what a receipt with these terms proves.
func (r *Receipt) notes() []string {
	var notes []string
	if r.Rehearsal {
		notes = append(notes, "This is a rehearsal. Nobody wins anything.")
	}
	notes = append(notes, "If the commitment is the one published at closing, then the entries, tickets, prizes and rules have not changed since, and the winners follow from them.")
	if r.RandomnessSource == "" {
		notes = append(notes, "No public random value was used. The organiser held the seed, so could have worked out the winners before closing and changed the entries to suit. This receipt does not rule that out.")
	} else {
		notes = append(notes, "A public random value was used. If it is the one its source gave, it could have been any of very many, and the commitment was published before anyone could know it, then nobody, the organiser included, could choose or foresee the winners.")
	}
	return append(notes,
		"Forfeits are the organiser's decision, made when the reserves can be known. The receipt proves that each replacement was next in line, not that the forfeit was deserved.",
		"The receipt does not prove that each entry is a real, eligible person, or that nobody was left out. Look for your own entry code in it.")
}

func countSlots(prizes []ReceiptPrize) int {
	slots := 0
	for _, p := range prizes {
		slots += p.Count
	}
	return slots
}

func countTickets(entries []ReceiptEntry) int64 {
	var tickets int64
	for _, e := range entries {
		tickets += int64(e.Tickets)
	}
	return tickets
}
