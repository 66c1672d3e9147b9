package interp

import (
	"math"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// parseSetting parses a command that gives one value to the world's clock.
func parseSetting(apply func(r *runner, v any) error) func(*parser) planner {
	return func(p *parser) planner {
		e := p.Expr()
		return func(c *compiler) (plan, error) {
			program, err := c.Value(e, query.NoSelf)
			return func(r *runner) error {
				v, err := program.Eval()
				if err != nil {
					return err
				}
				return e.Wrap(apply(r, v))
			}, err
		}
	}
}

func setRate(r *runner, v any) error {
	rate, err := query.Float(v)
	if err == nil {
		err = journal.CheckRate(rate)
	}
	if err != nil {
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
	if err == nil {
		r.tx().Meta.Reseed(seed)
		r.session.randomReads = 0
		r.confirm("the seed is %d", seed)
	}
	return err
}

var byteUnits = map[string]float64{"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}

func parseHistory(p *parser) planner {
	start := p.Peek()
	if start.Kind != syntax.Number {
		p.Want("a size, such as 64MiB")
	}
	p.Next()
	if p.Peek().Kind == syntax.Word {
		p.Next()
	}
	at := p.Since(start.Span)
	text := strings.ToLower(at.Text())
	digits := strings.TrimRight(text, "kmgib ")
	size, err := strconv.ParseFloat(digits, 64)
	unit, ok := byteUnits[strings.TrimSpace(text[len(digits):])]
	if err != nil || !ok || size*unit >= math.MaxInt {
		p.Fail(at, "want a size, such as 64MiB")
	}
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			if most := r.world.State().HistoryLimit; r.session.options.Budget > 0 && int(size*unit) > most {
				return at.Errorf("the game allows history at most %s", formatBytes(most))
			}
			r.world.History().SetLimit(int(size * unit))
			r.note("history holds up to %s", formatBytes(int(size*unit)))
			return nil
		}, nil
	}
}
