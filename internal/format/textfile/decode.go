// Package textfile reads and writes the text files that ecsctl handles: saves, scripts and exports.
// It reads UTF-8 and UTF-16, gzipped or not, and can write a file back in the encoding that it had.
// Every write replaces the file atomically.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// These encodings treat a byte-order mark as an ordinary character, so the mark is removed and
// restored in the same way as in UTF-8.
var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

var errTruncated = errors.New("the file is cut short")

// fileEncoding records how a file's text was turned into bytes.
type fileEncoding struct {
	gzipped bool
	hasBOM  bool
	utf16   encoding.Encoding // nil for UTF-8
}

// Read returns the text of a file, decoded as by [Decode].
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

// Decode returns data as UTF-8 text. It undoes gzip and UTF-16, and drops a byte-order mark.
// Invalid UTF-8 is passed on, so that a parser can report its line and column.
func Decode(data []byte) ([]byte, error) {
	text, _, err := decode(data)
	return text, err
}

// decode is like [Decode], and also returns the encoding that data had.
func decode(data []byte) (text []byte, enc fileEncoding, err error) {
	enc.gzipped = bytes.HasPrefix(data, []byte(gzipMagic))
	if enc.gzipped {
		if data, err = gunzip(data); err != nil {
			return nil, enc, err
		}
	}

	if enc.utf16, err = utf16Encoding(data); err != nil {
		return nil, enc, err
	}
	if enc.utf16 != nil {
		if data, err = decodeUTF16(data, enc.utf16); err != nil {
			return nil, enc, err
		}
	}

	text, enc.hasBOM = bytes.CutPrefix(data, []byte(byteOrderMark))
	return text, enc, nil
}

// utf16Encoding returns the kind of UTF-16 that data is in, or nil for UTF-8. It goes by the
// byte-order mark, or else by the zero byte of an ASCII first character.
func utf16Encoding(data []byte) (encoding.Encoding, error) {
	switch {
	case len(data) < 2:
		return nil, nil
	case len(data) >= 4 && (string(data[:2]) == "\x00\x00" || string(data[2:4]) == "\x00\x00"):
		return nil, errors.New("this is not text in UTF-8 or UTF-16")
	case string(data[:2]) == "\xff\xfe", data[0] != 0 && data[1] == 0:
		return utf16LE, nil
	case string(data[:2]) == "\xfe\xff", data[0] == 0:
		return utf16BE, nil
	}
	return nil, nil
}

// decodeUTF16 converts data to UTF-8. The decoder turns malformed input into U+FFFD, which a save
// would then make permanent, so data that does not survive a round trip is an error.
func decodeUTF16(data []byte, utf16 encoding.Encoding) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, fmt.Errorf("%w: its UTF-16 ends in half a character", errTruncated)
	}
	text, err := utf16.NewDecoder().Bytes(data)
	if err != nil || !bytes.Contains(text, []byte(string(utf8.RuneError))) {
		return text, err
	}

	encoded, err := utf16.NewEncoder().Bytes(text)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(data); i += 2 {
		if !bytes.HasPrefix(encoded[i:], data[i:i+2]) {
			return nil, fmt.Errorf("bad UTF-16 text at byte %d", i)
		}
	}
	return text, nil
}

// write writes content to out in this encoding. The caller applies gzip.
func (enc fileEncoding) write(out io.Writer, content Content) error {
	if enc.utf16 == nil {
		return enc.writeUTF8(out, content)
	}
	encoder := transform.NewWriter(out, enc.utf16.NewEncoder())
	if err := enc.writeUTF8(encoder, content); err != nil {
		return err
	}
	return encoder.Close()
}

// writeUTF8 writes content to out, after a byte-order mark if the file had one.
func (enc fileEncoding) writeUTF8(out io.Writer, content Content) error {
	if enc.hasBOM {
		if _, err := io.WriteString(out, byteOrderMark); err != nil {
			return err
		}
	}
	return content(out)
}
