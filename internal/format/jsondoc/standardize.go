package jsondoc

import "bytes"

// Standardize returns text with its comments and trailing commas replaced by spaces, so that every
// offset stays the same. It also returns the offsets of the comments. If there is nothing to
// replace, it returns text itself.
func Standardize(text []byte) (standard []byte, comments []int) {
	s := standardizer{text: text, out: text}
	s.scan()
	return s.out, s.comments
}

// standardizer turns JSON with common extensions into strict JSON of the same length.
type standardizer struct {
	text []byte
	// allowNonFinite makes scan replace NaN and Infinity with ordinary numbers of the same length.
	allowNonFinite bool

	out       []byte // shares text's memory until the first change
	copied    bool   // whether out has its own memory
	comments  []int  // the offset of each comment
	nonFinite bool   // whether NaN or Infinity was replaced
	values    int    // an estimate of the number of values, which lets the parser allocate once
}

func (s *standardizer) scan() {
	var last byte // the last byte before i that is not white space or a comment
	comma := -1   // the offset of last, if last is a comma that follows a value
	for i := 0; i < len(s.text); i++ {
		c := s.text[i]
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case '/', '#':
			if n := commentLength(s.text[i:]); n > 0 {
				s.comments = append(s.comments, i)
				s.overwrite(i, n, ' ')
				i += n - 1
				continue
			}
		case '"':
			i = closingQuote(s.text, i)
		case ']', '}':
			if comma >= 0 {
				s.overwrite(comma, 1, ' ')
			}
		case 'N', 'I':
			startsNumber := s.allowNonFinite && (last == '-' || precedesValue(last))
			for _, word := range []string{"NaN", "Infinity"} {
				if startsNumber && bytes.HasPrefix(s.text[i:], []byte(word)) {
					s.overwrite(i, len(word), '1')
					s.nonFinite = true
				}
			}
		}
		startsTopLevelValue := (c == '{' || c == '[') && !precedesValue(last)
		if c == ',' || c == '{' || c == '[' {
			s.values++
		}
		if startsTopLevelValue {
			s.values++
		}
		comma = -1
		if c == ',' && !precedesValue(last) {
			comma = i
		}
		last = c
	}
}

// precedesValue reports whether c is punctuation after which a key or a value starts.
func precedesValue(c byte) bool { return c == '[' || c == '{' || c == ',' || c == ':' }

// commentLength returns the length of the comment that text starts with, or 0.
func commentLength(text []byte) int {
	switch {
	case text[0] == '#', bytes.HasPrefix(text, []byte("//")):
		if n := bytes.IndexAny(text, "\r\n"); n >= 0 {
			return n
		}
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		if n := bytes.Index(text[2:], []byte("*/")); n >= 0 {
			return n + 4
		}
	}
	return 0
}

// overwrite fills n bytes of the output with one byte, but keeps line breaks.
func (s *standardizer) overwrite(at, n int, with byte) {
	if !s.copied {
		s.out = bytes.Clone(s.text)
		s.copied = true
	}
	for i := at; i < at+n; i++ {
		if s.out[i] != '\n' && s.out[i] != '\r' {
			s.out[i] = with
		}
	}
}

// closingQuote returns the offset of the quote that ends the JSON string that opens at start. If
// the string has no end, the result is at least len(text).
func closingQuote[T string | []byte](text T, start int) int {
	i := start + 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}
