package recfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"math"
)

// maxLine limits one line of text, and the whole starting world.
const maxLine = 1 << 30

var errTooLong = errors.New("it has a line or a world of over 1 GiB")

// lineReader reads the lines of a series of gzip members, and knows where each member starts.
type lineReader struct {
	source     *io.SectionReader
	compressed *bufio.Reader
	member     gzip.Reader
	text       *bufio.Reader
	inMember   bool
	line       []byte

	// restart is the offset in the file of the member that the last line began, or -1 if that line
	// began partway through a member.
	restart int64
	base    int64
}

// newLineReader returns a reader that starts at the member with the given offset.
func newLineReader(file io.ReaderAt, offset int64) *lineReader {
	source := io.NewSectionReader(file, offset, math.MaxInt64-offset)
	return &lineReader{
		source:     source,
		compressed: bufio.NewReader(source),
		text:       bufio.NewReaderSize(nil, 1<<16),
		base:       offset,
	}
}

// next returns the next line with its newline, which is valid until the next call. At the end of the
// file it returns io.EOF or, if a member or a line is unfinished, io.ErrUnexpectedEOF.
func (r *lineReader) next() ([]byte, error) {
	r.line = r.line[:0]
	r.restart = -1
	for {
		if !r.inMember {
			if err := r.openMember(); err != nil {
				return nil, err
			}
		}
		part, err := r.text.ReadSlice('\n')
		r.line = append(r.line, part...)
		switch {
		case len(r.line) > maxLine:
			return nil, errTooLong
		case err == nil:
			return r.line, nil
		case errors.Is(err, io.EOF):
			r.inMember = false
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}

func (r *lineReader) openMember() error {
	if len(r.line) == 0 {
		read, _ := r.source.Seek(0, io.SeekCurrent) // Asking for the position cannot fail.
		r.restart = r.base + read - int64(r.compressed.Buffered())
	}
	err := r.member.Reset(r.compressed)
	if errors.Is(err, io.EOF) && len(r.line) > 0 {
		return io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}
	r.member.Multistream(false)
	r.text.Reset(&r.member)
	r.inMember = true
	return nil
}
