package rank

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/store"
)

// markSize is the bytes of an id's mark, and of a cursor's checksum.
const markSize = 4

// Page returns the best entries of a finished list that earlier pages have not
// shown, and explains only those.
//
// One like can reorder a whole list, so neither an offset nor a score says where
// to go on. The cursor holds a mark for each id shown instead.
func Page(list []store.Scored, page store.Page, explain func(id string) (Reason, []string)) (store.List[Ranked], error) {
	limit, err := store.Page{Limit: page.Limit}.Read(nil)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	marks, err := decodeCursor(page.Cursor)
	if err != nil {
		return store.List[Ranked]{}, err
	}
	shown := make(map[uint32]bool, len(marks)/markSize)
	for mark := range slices.Chunk(marks, markSize) {
		shown[binary.BigEndian.Uint32(mark)] = true
	}
	results := store.List[Ranked]{Items: []Ranked{}, Total: len(list)}
	for _, entry := range list {
		mark := uint32(xxhash.Sum64String(entry.ID))
		if shown[mark] || len(marks) >= Depth*markSize {
			continue
		}
		if len(results.Items) == limit {
			results.Next = encodeCursor(marks)
			break
		}
		reason, because := explain(entry.ID)
		results.Items = append(results.Items, Ranked{entry.ID, entry.Score, reason, append([]string{}, because...)})
		marks = binary.BigEndian.AppendUint32(marks, mark)
	}
	return results, nil
}

// encodeCursor is not store.Cursor, whose JSON would make the longest cursor too long for some proxies.
func encodeCursor(marks []byte) *string {
	cursor := base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(marks, crc32.ChecksumIEEE(marks)))
	return &cursor
}

func decodeCursor(cursor string) (marks []byte, err error) {
	if cursor == "" {
		return nil, nil
	}
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	end := len(data) - markSize
	if err != nil || end <= 0 || end%markSize != 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, fault.Invalid("the cursor is not one that this list gave out")
	}
	return data[:end], nil
}
