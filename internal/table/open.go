package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxUnpackedBytes is how much the tables in a ZIP archive may unpack to.
	maxUnpackedBytes = 8 << 30

	// headBytes is how much text is looked at to tell its format and separator.
	headBytes = 256 << 10
)

var tableExtensions = []string{".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json", ".xlsx"}

// Read calls visit with each table in a file: the only one, or one for each
// member of a ZIP archive. The format is told from the content, not the name.
// A table is valid until visit returns.
func Read(file File, opts Options, visit func(*Table) error) error {
	magic := make([]byte, 4)
	if _, err := file.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if opts.Progress != nil {
		file.ReaderAt = &meter{ReaderAt: file.ReaderAt, tell: opts.Progress, left: file.Size}
	}
	whole := func() (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(file, 0, file.Size)), nil
	}
	switch {
	case string(magic) == "PK\x03\x04" || string(magic) == "PK\x05\x06":
		return readArchive(file, whole, opts, visit)
	case string(magic) == "\xd0\xcf\x11\xe0":
		return &Error{File: file.Name, Cause: "this is an .xls workbook or one with a password; save it as plain .xlsx or CSV"}
	case string(magic[:2]) == "\x1f\x8b":
		return &Error{File: file.Name, Cause: "this is a gzip file; unpack it first"}
	}
	return readText(file.Name, whole, opts, visit)
}

// opener gives a file's bytes from the start, each time it is called.
type opener func() (io.ReadCloser, error)

func readArchive(file File, whole opener, opts Options, visit func(*Table) error) error {
	archive, err := zip.NewReader(file, file.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return &Error{File: file.Name, Cause: "the archive is damaged or cut short"}
	}
	var members []*zip.File
	var unpacked uint64
	for _, member := range archive.File {
		if member.Name == "xl/workbook.xml" {
			return readWorkbook(file.Name, whole, opts, visit)
		}
		hidden := strings.HasPrefix(path.Base(member.Name), ".")
		if !hidden && slices.Contains(tableExtensions, strings.ToLower(path.Ext(member.Name))) {
			members = append(members, member)
			unpacked += min(member.UncompressedSize64, maxUnpackedBytes+1)
		}
	}
	if len(members) == 0 {
		return &Error{File: file.Name, Cause: "the archive holds no file that ends in " + strings.Join(tableExtensions, ", ")}
	}
	if unpacked > maxUnpackedBytes {
		return &Error{File: file.Name, Cause: fmt.Sprintf("an archive may unpack to at most %d GiB", maxUnpackedBytes>>30)}
	}
	slices.SortFunc(members, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, member := range members {
		if err := readMember(file.Name+"/"+member.Name, member, opts, visit); err != nil {
			return err
		}
	}
	return nil
}

func readMember(name string, member *zip.File, opts Options, visit func(*Table) error) error {
	const encrypted = 1
	if member.Flags&encrypted != 0 {
		return &Error{File: name, Cause: "the archive has a password; unpack it first"}
	}
	read := readText
	if strings.EqualFold(path.Ext(name), ".xlsx") {
		read = readWorkbook
	}
	err := read(name, member.Open, opts, visit)
	var corrupt flate.CorruptInputError
	if errors.As(err, &corrupt) || errors.Is(err, zip.ErrChecksum) || errors.Is(err, zip.ErrFormat) || errors.Is(err, zip.ErrAlgorithm) {
		return &Error{File: name, Cause: "cannot be unpacked: " + err.Error()}
	}
	return err
}

// text is a file's content as UTF-8.
type text struct {
	*bufio.Reader
	io.Closer
	name string
	// converted says that the decoder marks bytes that do not fit with U+FFFD.
	converted bool
}

func openText(name string, open opener, opts Options) (*text, error) {
	charset := encoding.Nop
	if opts.Encoding != "" {
		var err error
		if charset, err = htmlindex.Get(opts.Encoding); err != nil {
			return nil, &Error{File: name, Cause: fmt.Sprintf("unknown encoding %q; try a name such as windows-1252, latin1 or shift_jis", opts.Encoding)}
		}
	}
	raw, err := open()
	if err != nil {
		return nil, err
	}
	decoded := transform.NewReader(bufio.NewReaderSize(raw, 64<<10), unicode.BOMOverride(charset.NewDecoder()))
	return &text{bufio.NewReaderSize(decoded, headBytes), raw, name, opts.Encoding != ""}, nil
}

func readText(name string, open opener, opts Options, visit func(*Table) error) error {
	in, err := openText(name, open, opts)
	if err != nil {
		return err
	}
	defer in.Close()
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var t *Table
	if isJSON(head) {
		t, err = openJSON(in, open, opts)
	} else {
		t, err = openDelimited(in, bytes.Clone(head), opts)
	}
	if err != nil {
		return err
	}
	return visit(t)
}

// meter reports the bytes read from a file, up to the file's size.
type meter struct {
	io.ReaderAt
	tell func(int64)
	left int64
}

func (m *meter) ReadAt(p []byte, off int64) (int, error) {
	n, err := m.ReaderAt.ReadAt(p, off)
	if fresh := min(int64(n), m.left); fresh > 0 {
		m.left -= fresh
		m.tell(fresh)
	}
	return n, err
}
