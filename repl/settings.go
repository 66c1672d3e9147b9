package repl

import (
	"math"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// parseSetting parses a command that gives one value to the world's clock.
func parseSetting(apply func(c *compiler, v any) error) func(*parser) planner {
	return func(p *parser) planner {
		e := p.Expr()
		return func(c *compiler) (plan, error) {
			program, err := c.Value(e, query.NoSelf)
			return func() error {
				v, err := program.Eval()
				if err != nil {
					return err
				}
				return e.Wrap(apply(c, v))
			}, err
		}
	}
}

func setRate(c *compiler, v any) error {
	rate, err := query.Float(v)
	if err == nil {
		err = journal.CheckRate(rate)
	}
	if err != nil {
		return err
	}
	if c.control.State().Paced {
		c.warn("the game sets its own pace, so the rate counts only in a saved copy")
	}
	c.tx().Meta.Rate = rate
	c.say("the rate is %v ticks a second", v)
	return nil
}

func setSeed(c *compiler, v any) error {
	seed, err := query.Integer(v)
	if err == nil {
		c.tx().Meta.Reseed(seed)
		c.session.looks = 0
		c.say("the seed is %d", seed)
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
		return func() error {
			if most := c.control.State().HistoryLimit; c.session.options.Budget > 0 && int(size*unit) > most {
				return at.Errorf("the game allows history at most %s", formatBytes(most))
			}
			c.control.History().SetLimit(int(size * unit))
			c.note("history holds up to %s", formatBytes(int(size*unit)))
			return nil
		}, nil
	}
}
