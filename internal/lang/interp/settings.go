package interp

import (
	"math"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file has the commands that change a setting of the world: rate, seed and history.

// parseSetting returns the parse function of a command that passes one value to apply.
func parseSetting(apply func(r *runner, v any) error) func(*parser) checker {
	return func(p *parser) checker {
		e := p.Expr()
		return func(c *compiler) (executor, error) {
			program, err := c.Value(e, query.NoSelf)
			if err != nil {
				return nil, err
			}
			return func(r *runner) error {
				v, err := program.Eval()
				if err != nil {
					return err
				}
				return e.Wrap(apply(r, v))
			}, nil
		}
	}
}

func setRate(r *runner, v any) error {
	rate, err := query.Float(v)
	if err != nil {
		return err
	}
	if err := journal.CheckRate(rate); err != nil {
		return err
	}
	if r.world.State().Paced {
		r.warn("the game sets its own pace, so the rate counts only in a saved copy")
	}
	r.tx().Meta.Rate = rate
	r.confirm("the rate is %v ticks a second", v)
	return nil
}

func setSeed(r *runner, v any) error {
	seed, err := query.Integer(v)
	if err != nil {
		return err
	}
	r.tx().Meta.Reseed(seed)
	r.session.randomReads = 0
	r.confirm("the seed is %d", seed)
	return nil
}

func parseHistory(p *parser) checker {
	limit, at := p.byteSize()
	return withoutArguments(func(r *runner) error {
		// A session with a time budget is a guest of a game, and must stay within the game's limit.
		if allowed := r.world.State().HistoryLimit; r.session.options.Budget > 0 && limit > allowed {
			return at.Errorf("the game allows history at most %s", formatBytes(allowed))
		}
		r.world.History().SetLimit(limit)
		r.note("history holds up to %s", formatBytes(limit))
		return nil
	})(p)
}

// byteUnits maps each unit of size, in lower case, to its number of bytes.
var byteUnits = map[string]float64{
	"b":   1,
	"kb":  1e3,
	"mb":  1e6,
	"gb":  1e9,
	"kib": 1 << 10,
	"mib": 1 << 20,
	"gib": 1 << 30,
}

// byteSize reads a size such as 64MiB or 1.5 GB, and returns it in bytes.
func (p *parser) byteSize() (int, syntax.Span) {
	start := p.Peek()
	if start.Kind != syntax.Number {
		p.Want("a size, such as 64MiB")
	}
	p.Next()
	if p.Peek().Kind == syntax.Word { // a unit after a space is a token of its own
		p.Next()
	}
	at := p.Since(start.Span)

	text := strings.ToLower(at.Text())
	digits := strings.TrimRight(text, "kmgib ")
	count, err := strconv.ParseFloat(digits, 64)
	unit, knownUnit := byteUnits[strings.TrimSpace(text[len(digits):])]
	if err != nil || !knownUnit || count*unit >= math.MaxInt {
		p.Fail(at, "want a size, such as 64MiB")
	}
	return int(count * unit), at
}
