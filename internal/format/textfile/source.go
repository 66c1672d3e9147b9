package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"hash/maphash"
	"io"
)

// Source is input that can be read twice: first as a stream and then, if that fails, whole.
type Source struct {
	in    io.ReadSeeker
	start int64 // the offset in the input at which the text begins
	// File has the encoding and checksum once Stream or ReadAll has succeeded. The caller sets its Path.
	File *File
}

// NewSource returns a Source that reads from in. If in cannot seek, it is read into memory.
func NewSource(in io.Reader) (*Source, error) {
	if seeker, ok := in.(io.ReadSeeker); ok {
		if start, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			return &Source{in: seeker, start: start, File: &File{}}, nil
		}
	}
	data, err := io.ReadAll(in)
	return &Source{in: bytes.NewReader(data), File: &File{}}, err
}

// Stream calls read with the text, decompressed and without a UTF-8 byte-order mark. It does not
// decode UTF-16. The callback must read to the end. Stream's errors are not meant for the user:
// after a failure, call [Source.ReadAll].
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
		_, _ = in.Discard(len(byteOrderMark)) // The mark is buffered, so this cannot fail.
	}

	err := read(in)
	s.File.encoding = enc
	s.File.checksum = sum.Sum64()
	return err
}

// ReadAll returns the whole text from its start, decoded as by [Decode].
func (s *Source) ReadAll() (text []byte, err error) {
	end, _ := s.in.Seek(0, io.SeekEnd) // The end is used only to size the buffer.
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

// limitReader is like [io.LimitedReader], but fails when the input exceeds the limit.
type limitReader struct {
	io.Reader
	remaining int64
}

func (r *limitReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.remaining -= int64(n)
	if r.remaining < 0 {
		return 0, errors.New("the text is too large")
	}
	return n, err
}
