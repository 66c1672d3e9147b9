package schema_test

import (
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/schema"
)

func TestMigrate(t *testing.T) {
	hp := func(t *schema.Type) *schema.Type { return record(field("hp", t)) }
	percent := ranged(integer, int64(0), int64(100))
	for _, test := range []struct {
		name     string
		from, to *schema.Type
		in, want any
		loss     string
	}{
		{"new field", hp(integer), health, object("hp", int64(3)), object("hp", int64(3), "max", int64(1)), ""},
		{"dropped field", health, hp(integer), health.Zero(), object("hp", int64(10)), "max: the field would be dropped"},
		{"int to float", hp(integer), hp(double), object("hp", int64(3)), object("hp", 3.0), ""},
		{"whole float to int", double, signed(8), 3.0, int64(3), ""},
		{"fraction", hp(double), health, object("hp", 0.5), health.Zero(), "hp: 0.5 is not a whole number"},
		{"rounded int", integer, double, int64(1<<53 + 1), float64(1 << 53), "9007199254740993 would become 9007199254740992"},
		{"rounded float", double, float(32), 0.123456789, 0.12345679, "0.123456789 would become 0.12345679"},
		{"narrower range", integer, percent, int64(101), int64(0), "101 is outside the range 0..100"},
		{"already out of range", percent, percent, int64(101), int64(101), ""},
		{"to optional", integer, optional(integer), int64(1), int64(1), ""},
		{"from nil", optional(integer), integer, nil, int64(0), "want int, got nil"},
		{"string to enum", text, mood, "chase", "chase", ""},
		{"dropped enum value", mood, enum(field("wander", nil)), "chase", "wander", "unknown enum value chase"},
		{
			"list items", listOf(integer), listOf(signed(8)),
			[]any{int64(1), int64(300)}, []any{int64(1), int64(0)}, "[1]: 300 overflows int8",
		},
		{"list to array", listOf(text), arrayOf(text, 2), []any{"a"}, []any{"", ""}, "want 2 items, got 1"},
		{"map values", mapOf(text, double), mapOf(text, integer), object("a", 1.5), object("a", int64(0)), `["a"]: 1.5 is not`},
		{"to any", health, anyType, health.Zero(), health.Zero(), ""},
		{"any to struct", anyType, health, object("max", 5.0), object("hp", int64(10), "max", int64(5)), ""},
		{
			"rounded inside an any list", anyType, listOf(float(32)),
			[]any{0.123456789}, []any{0.12345679}, "[0.123456789] would become",
		},
		{
			"rounded inside an any object", anyType, hp(float(32)),
			object("hp", 0.123456789), object("hp", 0.12345679), "{hp: 0.123456789} would become",
		},
	} {
		got, loss := schema.Field{Type: test.to}.Migrate(test.from, test.in)
		if !schema.Equal(got, test.want) || !strings.HasPrefix(message(loss), test.loss) || (loss == nil) != (test.loss == "") {
			t.Errorf("%s: got %s, loss %v; want %s, loss %q",
				test.name, schema.Format(got), loss, schema.Format(test.want), test.loss)
		}
	}
}
