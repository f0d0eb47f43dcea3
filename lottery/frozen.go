package lottery

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A closed lottery's entries are stored as pages of text in order of entry code.
// Codes are uniform, so a code's first bytes say which page has it.
const (
	entriesPerPage = 1000
	pagesPerCall   = 16
)

// frozen is the entry list in the receipt's order, with each entry's user.
type frozen struct {
	entries []ReceiptEntry
	users   []string
}

func pageOf(code []byte, pages int) int {
	return int(uint64(binary.BigEndian.Uint32(code)) * uint64(pages) >> 32)
}

// A coded user has no pointers, which makes a million of them quick to sort.
type coded struct {
	code [codeDigits / 2]byte
	user uint32
}

func compareCodes(a, b coded) int {
	if c := cmp.Compare(binary.BigEndian.Uint64(a.code[:]), binary.BigEndian.Uint64(b.code[:])); c != 0 {
		return c
	}
	return slices.Compare(a.code[:], b.code[:])
}

// paginate gives the same pages whatever order the users come in, and however often each does.
func paginate(all entries, codeKey string) []string {
	list := make([]coded, len(all.users))
	var workers sync.WaitGroup
	for from, share := 0, len(list)/runtime.GOMAXPROCS(0)+1; from < len(list); from += share {
		workers.Go(func() {
			codes := newCoder(codeKey)
			for i := from; i < min(from+share, len(list)); i++ {
				list[i] = coded{codes.code(all.users[i]), uint32(i)}
			}
		})
	}
	workers.Wait()
	slices.SortFunc(list, compareCodes)
	list = slices.CompactFunc(list, func(a, b coded) bool { return a.code == b.code })

	pages := make([]string, len(list)/entriesPerPage+1)
	var text []byte
	for page := range pages {
		for text = text[:0]; len(list) > 0 && pageOf(list[0].code[:], len(pages)) == page; list = list[1:] {
			user := all.users[list[0].user]
			text = append(hex.AppendEncode(text, list[0].code[:]), ' ')
			text = append(strconv.AppendInt(text, int64(all.ticketsOf(user)), 10), ' ')
			text = append(append(text, user...), '\n')
		}
		pages[page] = string(text)
	}
	return pages
}

func parsePages(pages []string, size int) frozen {
	list := frozen{make([]ReceiptEntry, 0, size), make([]string, 0, size)}
	for _, page := range pages {
		for line := range strings.Lines(page) {
			entry, rest, _ := strings.Cut(line[:len(line)-1], " ")
			number, user, _ := strings.Cut(rest, " ")
			tickets, _ := strconv.Atoi(number) // damage shows in the entries' hash
			list.entries, list.users = append(list.entries, ReceiptEntry{entry, tickets}), append(list.users, user)
		}
	}
	return list
}

// storePages reports false if the lottery stopped closing meanwhile: another process finished, or deleted it.
func (s *Service) storePages(ctx context.Context, h *head, pages []string) (bool, error) {
	for from := 0; from < len(pages); from += pagesPerCall {
		args := []any{h.SeedHash, h.ClosedAt}
		for page := from; page < min(from+pagesPerCall, len(pages)); page++ {
			args = append(args, page, pages[page])
		}
		if stored, err := s.store.Run(ctx, freezeScript, s.keys(h.id, headKey, frozenKey), args...).Bool(); !stored {
			return false, err
		}
	}
	return true, nil
}

func (s *Service) loadFrozen(ctx context.Context, h *head) (frozen, error) {
	pages := make([]string, 0, h.Pages)
	for names := range slices.Chunk(numbers(0, h.Pages), pagesPerCall) {
		some, err := s.fields(ctx, s.key(h.id, frozenKey), names)
		if err != nil {
			return frozen{}, err
		}
		pages = append(pages, some...)
	}
	list := parsePages(pages, h.entrants)
	if hashEntries(list.entries) != h.EntriesHash {
		return frozen{}, fmt.Errorf("the stored entries of lottery %q do not match its commitment", h.id)
	}
	return list, nil
}

// findFrozen returns the tickets of the entry with a valid code, or 0 if there is none.
func (s *Service) findFrozen(ctx context.Context, h *head, code string) (int, error) {
	bytes, err := hex.DecodeString(code)
	if err != nil {
		return 0, err
	}
	page, err := s.fields(ctx, s.key(h.id, frozenKey), []string{strconv.Itoa(pageOf(bytes, h.Pages))})
	for _, e := range parsePages(page, 0).entries {
		if e.Entry == code {
			return e.Tickets, nil
		}
	}
	return 0, err
}

// numbers returns the numbers from from up to, and not including, to.
func numbers(from, to int) []string {
	names := make([]string, to-from)
	for i := range names {
		names[i] = strconv.Itoa(from + i)
	}
	return names
}
