package flecs

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/infer"
)

// loader describes ecs_world_from_json. A string in a field of unknown type may be the constant of an
// enum, which is never empty.
var loader = &infer.Loader{
	Name:  "Flecs",
	Field: "field",
	TextForms: []infer.TextForm{{
		Name:    "strings that may be constants of an enum",
		Matches: func(text string) bool { return text != "" },
	}},
	HasEnums: true,
	Respell:  respell,
}

// maxNumberLength keeps a number within the buffer that Flecs has for a token.
const maxNumberLength = 200

// respell rewrites the JSON of a float or a string for Flecs. Its parser has no \u escape, and no sign
// in an exponent: it reads 1e-9 as -9.
func respell(text string) (string, error) {
	if strings.HasPrefix(text, `"`) {
		if strings.Contains(strings.ReplaceAll(text, `\\`, ""), `\u`) {
			return "", errors.New("the text has a control character that Flecs cannot read")
		}
		return text, nil
	}
	if !strings.Contains(text, "e-") {
		return strings.Replace(text, "e+", "e", 1), nil
	}
	f, err := strconv.ParseFloat(text, 64)
	digits := strconv.FormatFloat(f, 'f', -1, 64)
	if err == nil && len(digits) > maxNumberLength {
		err = fmt.Errorf("%s is too close to zero for Flecs to read", text)
	}
	return digits, err
}
