// Package textfile reads text however it was saved, and replaces files atomically.
package textfile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	byteOrderMark = "\ufeff"
	gzipMagic     = "\x1f\x8b"
)

// maxGunzipSize bounds the size of gzipped text.
var maxGunzipSize int64 = 1 << 30

var errTruncated = errors.New("the file is cut short")

// fileEncoding is how text was turned into bytes.
type fileEncoding struct {
	gzipped, hasBOM bool
	utf16           byteOrder // nil for UTF-8
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// Read returns the text of a file as by [Decode].
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, err = Decode(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Decode returns data as UTF-8, without gzip, UTF-16 or a byte-order mark.
func Decode(data []byte) ([]byte, error) {
	text, _, err := decode(data)
	return text, err
}

func decode(data []byte) (_ []byte, enc fileEncoding, err error) {
	enc.gzipped = bytes.HasPrefix(data, []byte(gzipMagic))
	if enc.gzipped {
		if data, err = gunzip(data); err != nil {
			return nil, enc, err
		}
	}
	switch {
	case len(data) < 2:
	case len(data) >= 4 && (string(data[2:4]) == "\x00\x00" || string(data[:2]) == "\x00\x00"):
		return nil, enc, errors.New("this is not text in UTF-8 or UTF-16")
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		enc.utf16 = binary.LittleEndian
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0:
		enc.utf16 = binary.BigEndian
	}
	if enc.utf16 != nil {
		data, err = fromUTF16(data, enc.utf16)
	}
	data, enc.hasBOM = bytes.CutPrefix(data, []byte(byteOrderMark))
	return data, enc, err
}

// gunzip first just counts a large text, so that refusing a bomb takes little memory.
func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, gzipError(err)
	}
	kept := maxGunzipSize / 64
	text, err := io.ReadAll(io.LimitReader(r, kept))
	if err != nil {
		return nil, gzipError(err)
	}
	more, err := io.Copy(io.Discard, io.LimitReader(r, maxGunzipSize-kept+1))
	switch size := int64(len(text)) + more; {
	case err != nil || more == 0:
	case size > maxGunzipSize:
		return nil, fmt.Errorf("gzipped text can be %d MiB at most; if this is sound, unzip it first", maxGunzipSize>>20)
	default:
		text, err = make([]byte, size), r.Reset(bytes.NewReader(data))
		if err == nil {
			_, err = io.ReadFull(r, text)
		}
	}
	return text, gzipError(err)
}

func gzipError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	}
	return fmt.Errorf("bad gzip data: %w", err)
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, fmt.Errorf("%w: its UTF-16 ends in half a character", errTruncated)
	}
	text := make([]byte, 0, len(data)/2)
	for i := 0; i < len(data); i += 2 {
		r := rune(order.Uint16(data[i:]))
		if utf16.IsSurrogate(r) {
			var low rune
			i += 2
			if i < len(data) {
				low = rune(order.Uint16(data[i:]))
			}
			r = utf16.DecodeRune(r, low)
			if r == utf8.RuneError {
				return nil, fmt.Errorf("bad UTF-16 text at byte %d", i-2)
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

// write is the inverse of decode, but for gzip.
func (enc fileEncoding) write(out io.Writer, content Content) error {
	var whole strings.Builder
	to := out
	if enc.utf16 != nil {
		to = &whole
	}
	if enc.hasBOM {
		if _, err := io.WriteString(to, byteOrderMark); err != nil {
			return err
		}
	}
	if err := content(to); err != nil || enc.utf16 == nil {
		return err
	}
	data := make([]byte, 0, 2*whole.Len())
	var units [2]uint16
	for _, r := range whole.String() {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			data = enc.utf16.AppendUint16(data, unit)
		}
	}
	_, err := out.Write(data)
	return err
}
