package schema_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/schema"
)

type (
	Vec     struct{ X, Y float32 }
	AIState struct {
		HP      int    `ecs:"life,min=0,max=9,default=1"`
		PerTurn uint8  `ecs:",default=2"`
		Kind    string `ecs:",enum=wander|chase,default=chase"`
		Stance  int8   `ecs:",enum=low|high"`
		Cache   []byte `ecs:"-"`
	}
	Bag struct {
		Items   []schema.Entity
		Slots   [2]bool
		Weights map[string]float64 `ecs:",min=0"`
		ByID    map[int32]string
		Home    *Vec
	}
	Body struct {
		Vec
		Mass float64
	}
	Shadowed struct {
		Vec
		X string
	}
	Node struct {
		Next   *Node
		OnHit  func()
		Extra  any
		Born   time.Time
		Period time.Duration
	}
	Label       string
	Pool[T any] struct{ Free []T }
)

func TestFromGo(t *testing.T) {
	for goType, want := range map[reflect.Type]string{
		reflect.TypeFor[AIState](): `aiState { life: int(0..9) = 1, perTurn: uint8 = 2, ` +
			`kind: enum(wander, chase) = "chase", stance: enum(low, high) }`,
		reflect.TypeFor[Bag](): "bag { items: [entity], slots: [bool; 2], weights: map(float(0..)), " +
			"byID: map(int32, string), home: { x: float32, y: float32 }? }",
		reflect.TypeFor[Body]():     "body { x: float32, y: float32, mass: float }",
		reflect.TypeFor[Shadowed](): "shadowed { vec: { x: float32, y: float32 }, x: string }",
		reflect.TypeFor[Node](): `node { next: opaque("*schema_test.Node"), onHit: opaque("func()"), ` +
			`extra: opaque("interface {}"), born: opaque("time.Time"), period: int }`,
		reflect.TypeFor[Label]():     "label string",
		reflect.TypeFor[Pool[int]](): "pool { free: [int] }",
	} {
		c, err := schema.FromGo(goType)
		if err != nil {
			t.Fatal(err)
		}
		if got := c.Name + " " + c.Type.String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFromGoReadOnly(t *testing.T) {
	c, err := schema.FromGo(reflect.TypeOf(struct {
		Open   int
		Locked int `ecs:",readonly"`
		hidden int
		shown  int `ecs:"shown"`
	}{hidden: 1, shown: 1}))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []bool{false, true, true, false} {
		if f := c.Type.Fields[i]; f.ReadOnly != want {
			t.Errorf("%s: ReadOnly = %t", f.Name, f.ReadOnly)
		}
	}
}

func TestFromGoRefusesBadTags(t *testing.T) {
	for _, test := range []struct {
		value     any
		tag, want string
	}{
		{0, ",mix=1", `F: tag "mix=1": unknown option mix`},
		{0, ",min=low", `F: tag "min=low": want int, got "low"`},
		{int8(0), ",max=300", `F: tag "max=300": 300 overflows int8`},
		{"", ",min=1", `F: tag "min=1": only numbers have a range`},
		{0.0, ",enum=a|b", `F: tag "enum=a|b": an enum is a string or an integer`},
		{0, ",default=0,min=1", "F: bad default: 0 is outside the range 1.."},
		{"", ",enum=a|b,default=c", "F: bad default: unknown enum value c"},
	} {
		goType := reflect.StructOf([]reflect.StructField{{
			Name: "F",
			Type: reflect.TypeOf(test.value),
			Tag:  reflect.StructTag(`ecs:"` + test.tag + `"`),
		}})
		if _, err := schema.FromGo(goType); !strings.Contains(message(err), test.want) {
			t.Errorf("got error %v, want %s", err, test.want)
		}
	}
}
