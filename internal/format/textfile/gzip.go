package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const gzipMagic = "\x1f\x8b"

// maxGunzipSize limits the size of gzipped text after decompression. Tests lower it.
var maxGunzipSize int64 = 1 << 30

// gzipError rewords an error of package gzip for the user.
func gzipError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	}
	return fmt.Errorf("bad gzip data: %w", err)
}

// gunzip decompresses data. It measures a large text before it allocates room for it, so that
// refusing a decompression bomb takes little memory.
func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, gzipError(err)
	}
	headLimit := maxGunzipSize / 64
	head, err := io.ReadAll(io.LimitReader(r, headLimit))
	if err != nil {
		return nil, gzipError(err)
	}
	restSize, err := io.Copy(io.Discard, io.LimitReader(r, maxGunzipSize-headLimit+1))
	if err != nil || restSize == 0 {
		return head, gzipError(err)
	}

	size := int64(len(head)) + restSize
	if size > maxGunzipSize {
		return nil, fmt.Errorf("gzipped text can be %d MiB at most; if this is sound, unzip it first", maxGunzipSize>>20)
	}
	if err := r.Reset(bytes.NewReader(data)); err != nil {
		return nil, gzipError(err)
	}
	text := make([]byte, size)
	_, err = io.ReadFull(r, text)
	return text, gzipError(err)
}
