package importer

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/table"
)

// Sources collects the files of an import. Close it when the import is over.
type Sources struct {
	Files []table.File

	// streams holds, one after another, everything that could not be read in place.
	streams *os.File
	copied  int64
	opened  []*os.File
}

// Open adds the file at a path.
func (s *Sources) Open(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return fault.NotFound("there is no file %s", path)
	} else if err != nil {
		return err
	}
	s.opened = append(s.opened, file)
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fault.Invalid("%s is a directory; name the files in it, as in %s", path, path+string(os.PathSeparator)+"*.csv")
	case !info.Mode().IsRegular():
		return s.Add(path, file)
	}
	s.Files = append(s.Files, table.File{Name: path, Size: info.Size(), ReaderAt: file})
	return nil
}

// Add adds a stream, which it reads to the end into a temporary file.
func (s *Sources) Add(name string, content io.Reader) (err error) {
	if s.streams == nil {
		if s.streams, err = tempFile(); err != nil {
			return err
		}
	}
	size, err := io.Copy(s.streams, content)
	s.copied += size
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	s.Files = append(s.Files, table.File{Name: name, Size: size, ReaderAt: io.NewSectionReader(s.streams, s.copied-size, size)})
	return nil
}

// Close closes the files and removes the copies.
func (s *Sources) Close() {
	for _, file := range s.opened {
		_ = file.Close()
	}
	if s.streams != nil {
		discard(s.streams)
	}
}

// tempFile creates a file that, except on Windows, not even a crash leaves behind.
func tempFile() (*os.File, error) {
	file, err := os.CreateTemp("", "venn-import-")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return file, err
}

func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}
