package schema

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Format returns a value as it would be typed in a command. The text never contains a control
// character, so it is safe to show in a terminal.
func Format(v any) string {
	var b strings.Builder
	format(&b, v, math.MaxInt)
	return b.String()
}

// Brief is like [Format], but truncates the text to about 60 characters, for use in messages.
func Brief(v any) string {
	const maxRunes = 60
	var b strings.Builder
	format(&b, v, 4*maxRunes)
	if text := []rune(b.String()); len(text) > maxRunes {
		return string(text[:maxRunes-1]) + "…"
	}
	return b.String()
}

// format writes v to b. It stops soon after b holds limit bytes.
func format(b *strings.Builder, v any, limit int) {
	switch v := v.(type) {
	case nil:
		b.WriteString("nil")
	case float64:
		b.WriteString(formatFloat(v))
	case string:
		b.WriteString(strconv.Quote(v[:min(len(v), limit)]))
	case Entity:
		fmt.Fprintf(b, "@%d", uint64(v))
	case Ref:
		b.WriteString(v.String())
	case Opaque:
		quoted := strconv.Quote(v.Text)
		b.WriteString("<" + quoted[1:len(quoted)-1] + ">")
	case []any:
		b.WriteByte('[')
		for i := 0; i < len(v) && b.Len() < limit; i++ {
			if i > 0 {
				b.WriteString(", ")
			}
			format(b, v[i], limit)
		}
		b.WriteByte(']')
	case *Object:
		b.WriteByte('{')
		for i := 0; i < len(v.Keys) && b.Len() < limit; i++ {
			if i > 0 {
				b.WriteString(", ")
			}
			if name, ok := v.Keys[i].(string); ok {
				b.WriteString(names.Quote(name))
			} else {
				b.WriteByte('(')
				format(b, v.Keys[i], limit)
				b.WriteByte(')')
			}
			b.WriteString(": ")
			format(b, v.Values[i], limit)
		}
		b.WriteByte('}')
	default:
		fmt.Fprint(b, v)
	}
}

func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return "Inf"
	case size != 0 && (size < 1e-6 || size >= 1e18):
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// String returns r's name, or its id if it has no name, followed by "(dead)" if it is dead.
func (r Ref) String() string {
	text := r.ID
	if r.Name != "" {
		text = "@" + names.Quote(r.Name)
	}
	if r.Dead {
		text += " (dead)"
	}
	return text
}

// String returns t as it is written in the define command.
func (t *Type) String() string {
	switch t.Kind {
	case KindInt, KindUint, KindFloat:
		text := t.Kind.String()
		if t.Bits != 64 || t.Kind == KindUint {
			text += strconv.Itoa(t.Bits)
		}
		if t.Min != nil || t.Max != nil {
			text += "(" + t.rangeText() + ")"
		}
		return text
	case KindEnum:
		return "enum(" + joinFields(t.Fields) + ")"
	case KindList:
		return "[" + t.Elem.String() + "]"
	case KindArray:
		return fmt.Sprintf("[%s; %d]", t.Elem, t.Len)
	case KindMap:
		if t.Key.Kind != KindString {
			return fmt.Sprintf("map(%s, %s)", t.Key, t.Elem)
		}
		return "map(" + t.Elem.String() + ")"
	case KindStruct:
		if len(t.Fields) == 0 {
			return "{}"
		}
		return "{ " + joinFields(t.Fields) + " }"
	case KindOptional:
		return t.Elem.String() + "?"
	case KindOpaque:
		return "opaque(" + strconv.Quote(t.Name) + ")"
	}
	return t.Kind.String()
}

func (t *Type) rangeText() string {
	text := ".."
	if t.Min != nil {
		text = Format(t.Min) + text
	}
	if t.Max != nil {
		text += Format(t.Max)
	}
	return text
}

func joinFields(fields []Field) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = names.Quote(f.Name)
		if f.Type != nil {
			parts[i] += ": " + f.Type.String()
		}
		if f.Default != nil {
			parts[i] += " = " + Format(f.Default)
		}
	}
	return strings.Join(parts, ", ")
}
