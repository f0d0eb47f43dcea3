package lottery

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/vennkit/venn/internal/expect"
	"github.com/vennkit/venn/internal/storetest"
)

const vectorsFile = "testdata/vectors.json"

var writeVectors = flag.Bool("write-vectors", false, "write "+vectorsFile+"; its receipts must verify for ever, so only add to them")

// A vector is a receipt with what a verifier must say of it.
type vector struct {
	Name       string          `json:"name"`
	Commitment string          `json:"commitment,omitempty"`
	Randomness string          `json:"randomness,omitempty"`
	Fails      string          `json:"fails,omitempty"` // the field to name; "*" for any
	Undrawn    int             `json:"undrawn,omitempty"`
	Unawarded  int             `json:"unawarded,omitempty"`
	Receipt    json.RawMessage `json:"receipt"`
}

// workedExample is the receipt in the specification.
func workedExample() *Receipt {
	prizes := []prizeRecord{{Name: "Teapot", Count: 1}, {Name: "Mug", Count: 1}}
	h := head{id: "spring", terms: termsRecord{Prizes: prizes}, Source: "Town lotto of 6 March, in rising order", Randomness: "4, 8, 15, 16, 23, 42"}
	r := sample(h, []int{1, 3, 1, 1, 5}, 2)
	r.Notes = []string{"An example."}
	r.Checksum = r.checksum()
	return r
}

// forged is the worked example as a careful cheat would edit it, with a fresh checksum.
func forged(name, fails string, edit func(r *Receipt)) vector {
	r := workedExample()
	edit(r)
	r.Checksum = r.checksum()
	return vector{Name: name, Fails: fails, Receipt: encode(r)}
}

func makeVectors() []vector {
	example := workedExample()
	unicode := head{id: "crème 抽選 🎁", terms: termsRecord{Rehearsal: true, Prizes: []prizeRecord{{Name: `<b>"é"</b>\`, Count: 2}}}}
	partly := forged("partly drawn", "", func(r *Receipt) { r.Winners = r.Winners[1:] })
	partly.Undrawn = 1
	rehash := func(r *Receipt) { r.EntriesHash = hashEntries(r.Entries); r.Commitment = r.commitment() }
	redone := forged("redone from start to end", "commitment", func(r *Receipt) { *r = *sample(withMugs("spring", 2, false), []int{1, 1}) })
	redone.Commitment = example.Commitment
	return []vector{
		{Name: "worked example", Commitment: example.Commitment, Randomness: "4 8 15 16 23 42", Receipt: encode(example)},
		{Name: "one entrant", Unawarded: 2, Receipt: encode(sample(withMugs("one", 3, false), []int{1}))},
		{Name: "no entrants", Unawarded: 1, Receipt: encode(sample(withMugs("none", 1, true), nil))},
		{Name: "rehearsal with any text", Receipt: encode(sample(unicode, []int{1, 1, 1, 1}))},
		{Name: "reserves run out", Receipt: encode(sample(withMugs("reserves", 3, false), []int{9, 1, 50, 2, 1, 7, 30, 1}, 1, 2, 3, 1, 2))},
		{Name: "repeat winners", Receipt: encode(sample(withMugs("repeats", 8, true), []int{1, 20, 3}, 1, 2, 1, 8))},
		partly,
		redone,
		{Name: "another public value", Randomness: "4 8 15 16 23 43", Fails: "randomness", Receipt: encode(example)},
		{Name: "public value not used", Randomness: "7", Fails: "randomness", Receipt: encode(sample(withMugs("x", 1, false), []int{1}))},
		forged("another winner", "winners", func(r *Receipt) { r.Winners[0].Entry = r.Forfeits[0].Entry }),
		forged("another prize", "winners", func(r *Receipt) { r.Winners[1].Prize = "Teapot" }),
		forged("a winner twice", "winners", func(r *Receipt) { r.Winners = append(r.Winners, r.Winners[1]) }),
		forged("hidden forfeit", "winners", func(r *Receipt) { r.Forfeits = nil }),
		forged("reserve out of turn", "forfeits", func(r *Receipt) {
			r.Forfeits[0].Replacement, r.Winners[1].Entry = r.Winners[0].Entry, r.Winners[0].Entry
		}),
		forged("forfeit of an undrawn slot", "forfeits", func(r *Receipt) { r.Winners = r.Winners[:1] }),
		forged("another seed", "seed", func(r *Receipt) { r.Seed = hashLines("other") }),
		forged("more tickets", "entries", func(r *Receipt) { r.Entries[0].Tickets++ }),
		forged("an entry twice", "entries", func(r *Receipt) { r.Entries[1] = r.Entries[0]; rehash(r) }),
		forged("no tickets", "entries", func(r *Receipt) { r.Entries[0].Tickets = 0; rehash(r) }),
		forged("two prizes as one", "prizes", func(r *Receipt) { r.Prizes = []ReceiptPrize{{"Teapot\n1 Mug", 1}} }),
		forged("too many prizes", "prizes", func(r *Receipt) { r.Prizes[0].Count = MaxPrizes; rehash(r) }),
		forged("public value left out", "randomness", func(r *Receipt) { r.Randomness = "" }),
		forged("invisible character", "randomness", func(r *Receipt) { r.Randomness += "\u200b" }),
		forged("public value with no source", "randomness", func(r *Receipt) { r.RandomnessSource = ""; rehash(r) }),
	}
}

func storedVectors(t testing.TB) (vectors []vector) {
	if *writeVectors {
		var lines []string
		for _, v := range makeVectors() {
			lines = append(lines, string(expect.Must(json.Marshal(v))))
		}
		expect.Must(0, os.WriteFile(vectorsFile, []byte("[\n"+strings.Join(lines, ",\n")+"\n]\n"), 0o644))
	}
	if err := json.Unmarshal(expect.Must(os.ReadFile(vectorsFile)), &vectors); err != nil {
		t.Fatal(err)
	}
	return vectors
}

// eachChange calls fn with every JSON value that differs from value in one place.
func eachChange(path string, value any, fn func(path string, changed any)) {
	switch v := value.(type) {
	case bool:
		fn(path, !v)
	case float64:
		fn(path, v+1)
		fn(path, v-1)
	case string:
		fn(path, v+".")
		fn(path, map[bool]string{true: "1", false: "0"}[v[0] == '0']+v[1:])
	case []any:
		for i, item := range v {
			fn(fmt.Sprint(path, " without ", i), slices.Delete(slices.Clone(v), i, i+1))
			fn(fmt.Sprint(path, " repeating ", i), slices.Insert(slices.Clone(v), i, item))
			eachChange(fmt.Sprint(path, ".", i), item, func(path string, changed any) { v[i] = changed; fn(path, v); v[i] = item })
		}
	case map[string]any:
		for name, member := range v {
			eachChange(path+"."+name, member, func(path string, changed any) { v[name] = changed; fn(path, v); v[name] = member })
		}
		v["extra"] = 1
		fn(path+" with an extra member", v)
		delete(v, "extra")
	}
}

// allVectors adds, to the stored ones, a large draw and every small change to the worked example.
func allVectors(t *testing.T) []vector {
	large := sample(withMugs("large", 300, false), slices.Repeat([]int{MaxTickets, 999_983, 1}, 3000), 7, 7, 300)
	vectors := append(storedVectors(t), vector{Name: "over 2^32 tickets", Receipt: encode(large)})
	var example any
	succeeds(t, json.Unmarshal(encode(workedExample()), &example))
	eachChange("change", example, func(path string, changed any) {
		vectors = append(vectors, vector{Name: path, Fails: "*", Receipt: expect.Must(json.Marshal(changed))})
	})
	return vectors
}

// outcome is what either verifier said.
type outcome struct {
	Field              string
	Undrawn, Unawarded int
}

func (v vector) expect(t *testing.T, got outcome) {
	t.Helper()
	if want := (outcome{v.Fails, v.Undrawn, v.Unawarded}); got != want && (v.Fails != "*" || got.Field == "") {
		t.Errorf("%s: got %+v, want %+v", v.Name, got, want)
	}
}

func TestGoVerifier(t *testing.T) {
	for _, v := range allVectors(t) {
		got := outcome{Field: "unreadable"}
		if r, err := ReadReceipt(bytes.NewReader(v.Receipt)); err == nil {
			verdict, err := r.Verify(Published{v.Commitment, v.Randomness})
			got = outcome{"", verdict.Undrawn, verdict.Unawarded}
			if m := (*Mismatch)(nil); errors.As(err, &m) {
				got.Field = m.Field
			}
		}
		v.expect(t, got)
	}
}

func TestJavaScriptVerifier(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		storetest.Missing(t, err)
	}
	// With no crypto global, as on a plain-http page.
	const driver = `
		delete globalThis.crypto;
		const {vectors, user, salt} = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));
		const outcomes = vectors.map((v) => verifyReceipt(v.receipt, v)).map(({receipt, ...rest}) => rest);
		console.log(JSON.stringify({outcomes, code: entryCode(user, salt)}));`
	vectors, entrant := allVectors(t), newCoder("key").entrant("zoë", 1)
	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", string(expect.Must(os.ReadFile("../web/static/verify.js")))+driver)
	node.Stdin = bytes.NewReader(expect.Must(json.Marshal(map[string]any{"vectors": vectors, "user": entrant.User, "salt": entrant.Salt})))
	node.Stderr = os.Stderr
	var got struct {
		Outcomes []outcome
		Code     string
	}
	succeeds(t, json.Unmarshal(expect.Must(node.Output()), &got))
	expect.Equal(t, got.Code, entrant.Entry)
	for i, v := range vectors {
		v.expect(t, got.Outcomes[i])
	}
}

func TestReadingAReceipt(t *testing.T) {
	text := string(encode(workedExample()))
	var utf16 []byte
	for _, c := range "\ufeff" + text {
		utf16 = append(utf16, byte(c), byte(c>>8))
	}
	for _, same := range []string{"\ufeff" + text + "\r\n", string(utf16)} {
		expect.Equal(t, expect.Must(ReadReceipt(strings.NewReader(same))), workedExample())
	}
	for bad, words := range map[string]string{
		`{"winners":[],` + text[1:]:    "duplicate",
		`{"WINNERS":[],` + text[1:]:    "unknown",
		`{"version":2,"something":[]}`: "newer Venn",
		`{}`:                           "no version",
		text[:len(text)-9]:             "not a lottery receipt",
		text + text:                    "not a lottery receipt",
	} {
		if _, err := ReadReceipt(strings.NewReader(bad)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%.30s: got %v, want an error about %q", bad, err, words)
		}
	}
}

func FuzzVerify(f *testing.F) {
	for _, v := range storedVectors(f) {
		f.Add([]byte(v.Receipt))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := ReadReceipt(bytes.NewReader(data))
		if err != nil {
			return
		}
		// Fresh hashes let changed input reach the selection.
		r.SeedHash, r.EntriesHash = hashLines(r.Seed), hashEntries(r.Entries)
		r.Commitment = r.commitment()
		r.Checksum = r.checksum()
		if verdict, err := r.Verify(Published{}); err == nil && (verdict.Undrawn < 0 || verdict.Unawarded < 0) {
			t.Errorf("verdict %+v", verdict)
		}
	})
}

func TestTheSpecificationsExample(t *testing.T) {
	page := string(expect.Must(os.ReadFile("../docs/lottery-receipts.md")))
	_, text, _ := strings.Cut(page, "```json")
	text, _, _ = strings.Cut(text, "```")
	r := expect.Must(ReadReceipt(strings.NewReader(text)))
	expect.Equal(t, r, workedExample())
	expect.Equal(t, strings.Contains(page, r.drawKey()), true)
}
