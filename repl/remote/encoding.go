package remote

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// resultKinds maps the "kind" member of a result on the wire to the Go type of that result.
var resultKinds = map[string]reflect.Type{
	"value":    reflect.TypeFor[repl.Value](),
	"rows":     reflect.TypeFor[repl.Rows](),
	"entity":   reflect.TypeFor[repl.Entity](),
	"changes":  reflect.TypeFor[repl.Changes](),
	"stop":     reflect.TypeFor[repl.Stop](),
	"note":     reflect.TypeFor[repl.Note](),
	"text":     reflect.TypeFor[repl.Text](),
	"snapshot": reflect.TypeFor[repl.Snapshot](),
	"export":   reflect.TypeFor[repl.Export](),
	"include":  reflect.TypeFor[repl.Include](),
}

// wireOptions gives values, types and results their JSON forms, wherever they are in a message.
var wireOptions = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(marshalValue),
		json.MarshalToFunc(marshalType),
		json.MarshalToFunc(marshalResult),
	)),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(unmarshalValue),
		json.UnmarshalFromFunc(unmarshalType),
		json.UnmarshalFromFunc(unmarshalResult),
	)),
)

func marshalValue(enc *jsontext.Encoder, v *any) error { return codec.Value{V: *v}.MarshalJSONTo(enc) }

func unmarshalValue(dec *jsontext.Decoder, v *any) (err error) {
	*v, err = (&codec.Decoder{Decoder: dec}).Read(nil)
	return err
}

func marshalType(enc *jsontext.Encoder, t *schema.Type) error {
	return codec.ExportType(nil, t).MarshalJSONTo(enc)
}

func unmarshalType(dec *jsontext.Decoder, t *schema.Type) error {
	var exported codec.Type
	if err := exported.UnmarshalJSONFrom(dec); err != nil {
		return err
	}
	imported, err := exported.Import(nil)
	if err != nil {
		return err
	}
	*t = *imported
	return schema.Field{Name: "type", Type: t}.Check()
}

// marshalResult encodes a result as its own JSON object, with a "kind" member put first.
func marshalResult(enc *jsontext.Encoder, result *repl.Result) error {
	for kind, resultType := range resultKinds {
		if resultType != reflect.TypeOf(*result) {
			continue
		}
		object, err := json.Marshal(*result, enc.Options())
		if err != nil {
			return err
		}
		afterOpeningBrace := object[1:]
		return enc.WriteValue(append(fmt.Appendf(nil, `{"kind":%q,`, kind), afterOpeningBrace...))
	}
	return fmt.Errorf("a %T has no form on the wire", *result)
}

// unmarshalResult decodes a result by its "kind" member. A kind that this version does not know
// becomes a warning, so that an older client can still talk to a newer game.
func unmarshalResult(dec *jsontext.Decoder, result *repl.Result) error {
	var header struct {
		Kind string `json:"kind"`
	}
	raw, err := dec.ReadValue()
	if err == nil {
		err = json.Unmarshal(raw, &header, dec.Options())
	}
	resultType := resultKinds[header.Kind]
	if err != nil || resultType == nil {
		*result = repl.Note{
			Text:    fmt.Sprintf("the game sent a result of the kind %q, which needs a newer ecsctl", header.Kind),
			Warning: true,
		}
		return err
	}

	decoded := reflect.New(resultType)
	err = json.Unmarshal(raw, decoded.Interface(), dec.Options())
	*result = decoded.Elem().Interface().(repl.Result)
	return err
}

// wireArguments converts the arguments of a request to values that the protocol can carry.
func wireArguments(args map[string]any) (map[string]any, error) {
	converted := make(map[string]any, len(args))
	for name, arg := range args {
		v, err := wireValue(arg)
		if err != nil {
			return nil, fmt.Errorf("argument %s: %w", name, err)
		}
		converted[name] = v
	}
	return converted, nil
}

// wireValue widens each int in v to int64. It refuses a value that is too large, or that holds
// another Go type which the command language lacks.
func wireValue(v any) (any, error) {
	if err := value.CheckLimits(v); err != nil {
		return nil, err
	}
	var err error
	converted := value.Map(v, func(leaf any) any {
		switch leaf := leaf.(type) {
		case nil, bool, int64, uint64, float64, string, schema.Ref:
			return leaf
		case int:
			return int64(leaf)
		}
		err = errors.Join(err, fmt.Errorf("a %T is not a value", leaf))
		return leaf
	})
	return converted, err
}
