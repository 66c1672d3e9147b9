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

// protocol is the version of the wire. New methods, members and kinds of result do not change it.
const protocol = 1

// TokenVariable is the environment variable from which [Dial] takes the token for TCP.
const TokenVariable = "ECSCTL_TOKEN"

type rpcRequest struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params,omitzero"`
}

type rpcResponse struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   *rpcError      `json:"error,omitzero"`
}

type rpcError struct {
	Code    int      `json:"code"`
	Message string   `json:"message"`
	Data    *failure `json:"data,omitzero"`
}

func (e *rpcError) Error() string { return e.Message }

// The codes of JSON-RPC, and ours.
const (
	codeParse     = -32700
	codeRequest   = -32600
	codeMethod    = -32601
	codeParams    = -32602
	codeInternal  = -32603
	codeFailed    = 1
	codeNoSession = 2
	codeRefused   = 3
)

// failure is a command's error, with the results of those before it.
type failure struct {
	Place   *repl.Error   `json:"place,omitzero"`
	Results []repl.Result `json:"results"`
}

type greeting struct {
	Protocol int    `json:"protocol"`
	Name     string `json:"name"`
	PID      int    `json:"pid"`
	ReadOnly bool   `json:"readOnly"`
	// Glance is missing if the game is too busy to say.
	Glance *glance `json:"world,omitzero"`
}

type glance struct {
	Tick     int64 `json:"tick"`
	Entities int   `json:"entities"`
	Paused   bool  `json:"paused"`
}

type openParams struct {
	ReadOnly bool `json:"readOnly,omitzero"`
	HandOver bool `json:"handOver,omitzero"`
}

type opened struct {
	Session string  `json:"session"`
	Lease   float64 `json:"lease"` // in seconds
}

type sessionParams struct {
	Session string `json:"session,omitzero"`
}

type renewParams struct {
	sessionParams
	Hold bool `json:"hold,omitzero"`
}

type execParams struct {
	sessionParams
	repl.Request
	// Text hides that of Request, so that a missing one is told from an empty one.
	Text     *string `json:"text"`
	HandOver bool    `json:"handOver,omitzero"`
}

type executed struct {
	Results []repl.Result `json:"results"`
}

type completeParams struct {
	sessionParams
	Text string `json:"text"`
}

// resultKinds names each kind of result on the wire.
var resultKinds = map[string]reflect.Type{
	"value": reflect.TypeFor[repl.Value](), "rows": reflect.TypeFor[repl.Rows](), "entity": reflect.TypeFor[repl.Entity](),
	"changes": reflect.TypeFor[repl.Changes](), "stop": reflect.TypeFor[repl.Stop](), "note": reflect.TypeFor[repl.Note](),
	"text": reflect.TypeFor[repl.Text](), "snapshot": reflect.TypeFor[repl.Snapshot](), "export": reflect.TypeFor[repl.Export](),
	"include": reflect.TypeFor[repl.Include](),
}

// wire makes values, types and results take their JSON forms wherever they stand in a message.
var wire = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(marshalValue), json.MarshalToFunc(marshalType), json.MarshalToFunc(marshalResult))),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(unmarshalValue), json.UnmarshalFromFunc(unmarshalType), json.UnmarshalFromFunc(unmarshalResult))),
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
	if err == nil {
		*t = *imported
		err = schema.Field{Name: "type", Type: t}.Check()
	}
	return err
}

func marshalResult(enc *jsontext.Encoder, result *repl.Result) error {
	for kind, t := range resultKinds {
		if t == reflect.TypeOf(*result) {
			members, err := json.Marshal(*result, enc.Options())
			if err != nil {
				return err
			}
			return enc.WriteValue(append(fmt.Appendf(nil, `{"kind":%q,`, kind), members[1:]...))
		}
	}
	return fmt.Errorf("a %T has no form on the wire", *result)
}

func unmarshalResult(dec *jsontext.Decoder, result *repl.Result) error {
	var head struct {
		Kind string `json:"kind"`
	}
	raw, err := dec.ReadValue()
	if err == nil {
		err = json.Unmarshal(raw, &head, dec.Options())
	}
	t := resultKinds[head.Kind]
	if err != nil || t == nil {
		*result = repl.Note{Text: fmt.Sprintf("the game sent a result of the kind %q, which needs a newer ecsctl", head.Kind), Warning: true}
		return err
	}
	into := reflect.New(t)
	err = json.Unmarshal(raw, into.Interface(), dec.Options())
	*result = into.Elem().Interface().(repl.Result)
	return err
}

// portable returns the arguments as values that the wire can carry.
func portable(args map[string]any) (map[string]any, error) {
	out := make(map[string]any, len(args))
	for name, arg := range args {
		err := value.Bound(arg)
		if err == nil {
			out[name] = value.Map(arg, func(leaf any) any {
				switch x := leaf.(type) {
				case nil, bool, int64, uint64, float64, string, schema.Ref:
				case int:
					return int64(x)
				default:
					err = errors.Join(err, fmt.Errorf("a %T is not a value", leaf))
				}
				return leaf
			})
		}
		if err != nil {
			return nil, fmt.Errorf("argument %s: %w", name, err)
		}
	}
	return out, nil
}
