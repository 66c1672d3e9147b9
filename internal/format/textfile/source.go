package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"hash/maphash"
	"io"
)

// Source is text that can be tried as a stream before it is read whole.
type Source struct {
	in    io.ReadSeeker
	start int64
	// File has learnt all but its Path once Stream or Whole has succeeded.
	File *File
}

// NewSource holds the bytes of in only if it cannot seek.
func NewSource(in io.Reader) (*Source, error) {
	if seeker, ok := in.(io.ReadSeeker); ok {
		if start, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			return &Source{seeker, start, &File{}}, nil
		}
	}
	data, err := io.ReadAll(in)
	return &Source{bytes.NewReader(data), 0, &File{}}, err
}

// Stream gives read the text, without gzip or a byte-order mark; UTF-16 stays as it is.
// read must go on to the end. Only [Source.Whole] has errors fit for a user.
func (s *Source) Stream(read func(*bufio.Reader) error) error {
	var sum maphash.Hash
	var enc fileEncoding
	sum.SetSeed(hashSeed)
	in := bufio.NewReader(io.TeeReader(s.in, &sum))
	enc.gzipped = startsWith(in, gzipMagic)
	if enc.gzipped {
		z, err := gzip.NewReader(in)
		if err != nil {
			return err
		}
		in = bufio.NewReader(&limitReader{z, maxGunzipSize})
	}
	enc.hasBOM = startsWith(in, byteOrderMark)
	if enc.hasBOM {
		_, _ = in.Discard(len(byteOrderMark)) // it is buffered
	}
	err := read(in)
	s.File.encoding, s.File.checksum = enc, sum.Sum64()
	return err
}

// ReadAll returns all the text, as by [Decode].
func (s *Source) ReadAll() (text []byte, err error) {
	end, _ := s.in.Seek(0, io.SeekEnd) // only a hint
	if _, err := s.in.Seek(s.start, io.SeekStart); err != nil {
		return nil, err
	}
	var data bytes.Buffer
	if size := end - s.start; size > 0 && size < maxGunzipSize {
		data.Grow(int(size) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(s.in); err != nil {
		return nil, err
	}
	s.File.checksum = maphash.Bytes(hashSeed, data.Bytes())
	text, s.File.encoding, err = decode(data.Bytes())
	return text, err
}

func startsWith(in *bufio.Reader, prefix string) bool {
	start, _ := in.Peek(len(prefix))
	return string(start) == prefix
}

// limitReader fails once it has given more than it has left.
type limitReader struct {
	io.Reader
	remaining int64
}

func (b *limitReader) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.remaining -= int64(n)
	if b.remaining < 0 {
		return 0, errors.New("the text is too large")
	}
	return n, err
}
