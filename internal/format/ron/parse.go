package ron

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// maxSize limits a text, whose tree takes many times as much memory.
const maxSize = 256 << 20

// Parse parses text, and keeps a reference to it. Any error is a [*textfile.PositionError].
func Parse(text []byte) (*Doc, error) {
	p := &parser{Doc: &Doc{text: text}}
	if len(text) > maxSize {
		return nil, p.errorAt(0, "a RON file can be %d MiB at most", maxSize>>20)
	}
	p.skipSpace()
	for p.accept("#") {
		if err := p.skipAttribute(); err != nil {
			return nil, err
		}
	}
	if p.offset == len(text) {
		return nil, p.errorAt(0, "the file is empty")
	}
	root, err := p.parseValue(0)
	if err != nil {
		return nil, err
	}
	if p.offset < len(text) {
		return nil, p.unexpected("the end of the file")
	}
	p.Root = root
	return p.Doc, nil
}

// parser reads values from a text. Between values, it stands after any white space and comments.
type parser struct {
	*Doc
	offset int
}

func (p *parser) errorAt(offset int, format string, args ...any) error {
	return jsondoc.ErrorAt(p.text, offset, fmt.Sprintf(format, args...))
}

func (p *parser) cutShort() error {
	return p.errorAt(len(bytes.TrimRightFunc(p.text, unicode.IsSpace)), "the file is cut short")
}

// unexpected returns the error for text that is not what the grammar wants.
func (p *parser) unexpected(want string) error {
	if p.offset == len(p.text) || p.lookingAt("/*") {
		return p.cutShort()
	}
	found, _ := utf8.DecodeRune(p.text[p.offset:])
	return p.errorAt(p.offset, "bad RON: want %s, got %q", want, found)
}

func (p *parser) lookingAt(prefix string) bool {
	return bytes.HasPrefix(p.text[p.offset:], []byte(prefix))
}

// accept skips prefix if it comes next, and reports whether it did.
func (p *parser) accept(prefix string) bool {
	found := p.lookingAt(prefix)
	if found {
		p.offset += len(prefix)
	}
	return found
}

// take skips and returns the characters for which matches is true.
func (p *parser) take(matches func(rune) bool) []byte {
	rest := p.text[p.offset:]
	taken := rest[:len(rest)-len(bytes.TrimLeftFunc(rest, matches))]
	p.offset += len(taken)
	return taken
}

// skipSpace skips white space and comments. It stops in front of a comment that has no end.
func (p *parser) skipSpace() {
	for {
		p.take(func(r rune) bool { return unicode.Is(unicode.Pattern_White_Space, r) })
		start := p.offset
		if p.accept("//") {
			p.take(func(r rune) bool { return r != '\n' })
		} else if !p.skipBlockComment() {
			return
		}
		p.comments = append(p.comments, start)
	}
}

// skipBlockComment skips a comment that may have others inside it, and reports whether there was one.
func (p *parser) skipBlockComment() bool {
	start := p.offset
	if !p.accept("/*") {
		return false
	}
	for depth := 1; depth > 0; {
		switch {
		case p.offset == len(p.text):
			p.offset = start
			return false
		case p.accept("/*"):
			depth++
		case p.accept("*/"):
			depth--
		default:
			p.offset++
		}
	}
	return true
}

// skipAttribute skips the rest of an attribute such as #![enable(implicit_some)].
func (p *parser) skipAttribute() error {
	if !p.accept("!") {
		return p.unexpected("'!'")
	}
	p.take(func(r rune) bool { return r != ']' })
	if !p.accept("]") {
		return p.cutShort()
	}
	p.HasExtensions = true
	p.skipSpace()
	return nil
}

func (p *parser) parseValue(depth int) (*Node, error) {
	if depth >= value.MaxDepth {
		return nil, p.errorAt(p.offset, "values nest at most %d deep", value.MaxDepth)
	}
	n := &Node{start: p.offset}
	var err error
	switch {
	case p.lookingAt("("):
		n.Kind = Tuple
		err = p.parseChildren(n, ")", depth)
	case p.lookingAt("["):
		n.Kind = List
		err = p.parseChildren(n, "]", depth)
	case p.lookingAt("{"):
		n.Kind = Map
		err = p.parseChildren(n, "}", depth)
	case p.atQuotedText():
		err = p.parseQuoted(n)
	default:
		err = p.parseWord(n)
	}
	if err != nil {
		return nil, err
	}
	n.end = p.offset
	p.skipSpace()

	if n.Kind == Identifier && p.lookingAt("(") {
		n.Kind = Tuple
		err = p.parseChildren(n, ")", depth)
		n.end = p.offset
		p.skipSpace()
	}
	n.afterComma = n.end
	return n, err
}

// parseChildren parses a container from its opening bracket through its closing one. A tuple turns out
// to be a struct if its first child has a key.
func (p *parser) parseChildren(n *Node, closing string, depth int) error {
	p.offset++
	p.skipSpace()
	for !p.accept(closing) {
		child, err := p.parseValue(depth + 1)
		if err != nil {
			return err
		}
		if n.Kind == Tuple && n.Children == nil && p.lookingAt(":") {
			n.Kind = Struct
		}
		if n.Kind == Struct || n.Kind == Map {
			if child, err = p.parseEntry(n, child, depth); err != nil {
				return err
			}
		}
		n.Children = append(n.Children, child)

		if p.accept(",") {
			child.afterComma = p.offset
			p.skipSpace()
		} else if !p.lookingAt(closing) {
			return p.unexpected("',' or '" + closing + "'")
		}
	}
	return p.checkKeys(n)
}

// parseEntry parses the colon and the value that follow a key.
func (p *parser) parseEntry(parent, key *Node, depth int) (*Node, error) {
	if !p.accept(":") {
		return nil, p.unexpected("':'")
	}
	if parent.Kind == Struct && key.Kind != Identifier {
		return nil, p.Errorf(key, "bad RON: want the name of a field")
	}
	p.skipSpace()
	child, err := p.parseValue(depth + 1)
	if err != nil {
		return nil, err
	}
	child.Key = key
	return child, nil
}

// checkKeys returns an error if two children of n have the same key.
func (p *parser) checkKeys(n *Node) error {
	seen := map[string]bool{}
	for _, child := range n.Children {
		if child.Key == nil {
			return nil
		}
		key := p.Compact(child.Key)
		switch child.Key.Kind {
		case Identifier:
			key = child.Key.Name
		case Integer, Float:
			key = fmt.Sprint(child.Key.Value)
		}
		if seen[key] {
			return p.Errorf(child, "the key %.60s is given twice", key)
		}
		seen[key] = true
	}
	return nil
}

// parseWord parses a bool, a number or an identifier.
func (p *parser) parseWord(n *Node) error {
	isRaw := p.accept("r#")
	word := string(p.take(func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.+-=", r)
	}))
	isNamedFloat := word == "inf" || word == "NaN"
	isFieldName := bytes.HasPrefix(p.text[p.offset:], []byte(":"))
	switch {
	case word == "":
		return p.unexpected("a value")
	case isRaw && rawName.MatchString(word):
		n.Kind = Identifier
		n.Name = word
	case word == "true" || word == "false":
		n.Kind = Bool
		n.Value = word == "true"
	case plainName.MatchString(word) && (!isNamedFloat || isFieldName):
		n.Kind = Identifier
		n.Name = word
	default:
		var ok bool
		n.Kind, n.Value, ok = parseNumber(word)
		if !ok || isRaw {
			return p.errorAt(n.start, "bad RON: %.60q is not a number or a name", word)
		}
	}
	return nil
}

// atQuotedText reports whether a string or a character comes next, perhaps a raw one or one of bytes.
func (p *parser) atQuotedText() bool {
	rest := bytes.TrimPrefix(p.text[p.offset:], []byte("b"))
	if raw, isRaw := bytes.CutPrefix(rest, []byte("r")); isRaw {
		return bytes.HasPrefix(bytes.TrimLeft(raw, "#"), []byte(`"`))
	}
	return len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'')
}

// parseQuoted parses the text that atQuotedText has found.
func (p *parser) parseQuoted(n *Node) error {
	isBytes := p.accept("b")
	isRaw := p.accept("r")
	hashes := p.take(func(r rune) bool { return r == '#' })
	closing := string(p.text[p.offset]) + string(hashes)
	p.offset++

	start := p.offset
	for !p.lookingAt(closing) {
		if !isRaw {
			p.accept(`\`)
		}
		if p.offset == len(p.text) {
			return p.errorAt(n.start, "this quotation has no end")
		}
		p.offset++
	}
	text := string(p.text[start:p.offset])
	p.offset += len(closing)

	var err error
	if !isRaw && strings.Contains(text, `\`) {
		text, err = unescape(text)
	}
	switch {
	case err != nil:
		return p.errorAt(n.start, "bad RON: %v", err)
	case isBytes:
		n.Kind = Other
		return nil
	case !utf8.ValidString(text):
		return p.errorAt(n.start, "this text is not UTF-8")
	case closing != "'":
		n.Kind = String
	case utf8.RuneCountInString(text) == 1:
		n.Kind = Char
	default:
		return p.errorAt(n.start, "bad RON: single quotes hold one character")
	}
	n.Value = text
	return nil
}
