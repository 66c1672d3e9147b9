package infer

import (
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// SourceTexts finds the original text of a value. A value that moves within the file can then keep
// the details that loading discards: the order of keys, the digits of a number, and whether a field
// was null or missing.
type SourceTexts map[string]jsondoc.Node

// Remember records the text of n, a value of shape s.
func (texts SourceTexts) Remember(src Source, s *Shape, n jsondoc.Node) {
	texts[schema.Format(src.Value(s, n))] = n
}

// Text returns the compact text of a remembered value that equals v.
func (texts SourceTexts) Text(v any) (text string, ok bool) {
	if len(texts) == 0 {
		return "", false
	}
	n, ok := texts[schema.Format(v)]
	if !ok {
		return "", false
	}
	return n.Compact(), true
}
