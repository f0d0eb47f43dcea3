package lottery

import (
	"bufio"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
	"strings"
)

// The hashes in this file are specified in docs/lottery-receipts.md. Changing
// one takes a new receiptVersion, since published commitments depend on them.

const (
	codeDigits = 24 // hexadecimal digits in an entry code
	saltDigits = 32
	hashDigits = 2 * sha256.Size
)

// hashLines is the SHA-256, in hexadecimal, of each line followed by a newline.
func hashLines(lines ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n") + "\n"))
	return hex.EncodeToString(sum[:])
}

func hashEntries(entries []ReceiptEntry) string {
	sum := sha256.New()
	w := bufio.NewWriter(sum)
	for _, e := range entries {
		line := append(append(w.AvailableBuffer(), e.Entry...), ' ')
		_, _ = w.Write(append(strconv.AppendInt(line, int64(e.Tickets), 10), '\n')) // a hash never fails
	}
	_ = w.Flush()
	return hex.EncodeToString(sum.Sum(nil))
}

// commitment binds everything that decides the winners, but for the public value.
func (r *Receipt) commitment() string {
	lines := []string{
		"venn lottery commitment 1", r.Lottery,
		strconv.FormatBool(r.Rehearsal), strconv.FormatBool(r.RepeatWinners),
		r.SeedHash, r.EntriesHash, r.RandomnessSource,
	}
	for _, p := range r.Prizes {
		lines = append(lines, strconv.Itoa(p.Count)+" "+p.Name)
	}
	return hashLines(lines...)
}

func (r *Receipt) drawKey() string {
	return hashLines("venn lottery key 1", r.Commitment, r.Seed, reduceRandomness(r.Randomness))
}

// checksum covers what the commitment cannot: everything written after closing.
func (r *Receipt) checksum() string {
	lines := []string{"venn lottery checksum 1", r.Commitment, r.Randomness}
	for _, w := range r.Winners {
		lines = append(lines, "winner "+strconv.Itoa(w.Slot)+" "+w.Entry)
	}
	for _, f := range r.Forfeits {
		lines = append(lines, "forfeit "+strconv.Itoa(f.Slot)+" "+f.Entry)
	}
	for _, note := range r.Notes {
		lines = append(lines, "note "+note)
	}
	return hashLines(lines...)
}

// reduceRandomness keeps a public value's letters, in lower case, and digits.
// The organiser types the value knowing the seed, so every spelling that
// counted as different would be another roll of the dice.
func reduceRandomness(value string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
			return c
		case 'A' <= c && c <= 'Z':
			return c + 'a' - 'A'
		}
		return -1
	}, value)
}

// validRandomness admits printable ASCII only, which has no invisible or
// look-alike letters to hide a second spelling in.
func validRandomness(value string) bool {
	return reduceRandomness(value) != "" && !strings.ContainsFunc(value, func(c rune) bool { return c < ' ' || c > '~' })
}

func isHex(s string, digits int) bool {
	for i := range len(s) {
		if !hexDigit[s[i]] {
			return false
		}
	}
	return len(s) == digits
}

// hexDigit is a table because comparisons mispredict on random digits.
var hexDigit = func() (table [256]bool) {
	for _, c := range "0123456789abcdef" {
		table[c] = true
	}
	return table
}()

// A coder derives entry codes. A code is a hash of the user's id and a salt of
// their own, so whoever is given the salt can check that the code is theirs and
// nobody else can link the two. Salts come from a key that, unlike the seed, is
// never published. A coder is not safe for concurrent use.
type coder struct {
	mac          hash.Hash
	id, sum, buf []byte
}

func newCoder(key string) *coder {
	return &coder{mac: hmac.New(sha256.New, []byte(key))}
}

func (c *coder) appendSalt(dst []byte, user string) []byte {
	c.id = append(c.id[:0], user...)
	c.mac.Reset()
	c.mac.Write(c.id)
	c.sum = c.mac.Sum(c.sum[:0])
	return hex.AppendEncode(dst, c.sum[:saltDigits/2])
}

func (c *coder) salt(user string) string { return string(c.appendSalt(nil, user)) }

func (c *coder) code(user string) (code [codeDigits / 2]byte) {
	c.buf = append(append(c.appendSalt(c.buf[:0], user), ' '), user...)
	sum := sha256.Sum256(c.buf)
	copy(code[:], sum[:])
	return code
}
