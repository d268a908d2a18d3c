package license

import (
	"slices"
	"strings"

	"github.com/moddiff/moddiff/internal/sets"
)

// An expression is an SPDX licence expression: one licence, or an operator with its operands.
type expression struct {
	name, exception string
	operator        string // "AND" or "OR"
	operands        []expression
}

// Satisfied reports whether some licences are enough for a [Terms.Choice].
func Satisfied(choice string, accepts func(name string) bool) bool {
	e, ok := parseExpression(choice, func(name string) (string, bool) { return name, true })
	return ok && e.satisfied(accepts)
}

// An exception only adds permissions, so the licence alone decides.
func (e expression) satisfied(accepts func(name string) bool) bool {
	switch e.operator {
	case "OR":
		return slices.ContainsFunc(e.operands, func(o expression) bool { return o.satisfied(accepts) })
	case "AND":
		return !slices.ContainsFunc(e.operands, func(o expression) bool { return !o.satisfied(accepts) })
	}
	return accepts(e.name)
}

func (e expression) names() (all []string) {
	if e.operator == "" {
		return []string{e.name}
	}
	for _, o := range e.operands {
		all = append(all, o.names()...)
	}
	return all
}

// qualified returns the expression if it says more than that all of its licences apply.
func (e expression) qualified() []string {
	s := e.String()
	if strings.Contains(s, " OR ") || strings.Contains(s, " WITH ") {
		return []string{s}
	}
	return nil
}

// String returns one spelling for all orders of the operands.
func (e expression) String() string {
	if e.exception != "" {
		return e.name + " WITH " + e.exception
	}
	if e.operator == "" {
		return e.name
	}
	var parts []string
	for _, o := range e.operands {
		if o.operator == "" {
			parts = append(parts, o.String())
		} else {
			parts = append(parts, "("+o.String()+")")
		}
	}
	return strings.Join(sets.Sorted(parts), " "+e.operator+" ")
}

// mentions reports whether an expression has a licence.
func mentions(expression, name string) bool {
	return slices.ContainsFunc(tokens(expression), func(token string) bool { return Matches(token, name) })
}

func tokens(expression string) []string {
	return strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(expression))
}

// parseExpression reads an expression, of which lookup must know each licence.
func parseExpression(s string, lookup func(string) (string, bool)) (expression, bool) {
	const maxGroups = 100 // bounds the recursion
	if strings.Count(s, "(") > maxGroups {
		return expression{}, false
	}
	p := expressionParser{tokens: tokens(s), lookup: lookup}
	e := p.choice()
	return e, !p.failed && len(p.tokens) == 0
}

type expressionParser struct {
	tokens []string
	lookup func(string) (string, bool)
	failed bool
}

func (p *expressionParser) choice() expression {
	return p.list("OR", func() expression { return p.list("AND", p.operand) })
}

func (p *expressionParser) list(operator string, operand func() expression) expression {
	operands := []expression{operand()}
	for p.skip(operator) {
		operands = append(operands, operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return expression{operator: operator, operands: operands}
}

func (p *expressionParser) operand() expression {
	if p.skip("(") {
		e := p.choice()
		if !p.skip(")") {
			p.failed = true
		}
		return e
	}
	e := expression{name: p.name(p.lookup)}
	if p.skip("WITH") {
		e.exception = p.name(spdxException)
	}
	return e
}

func (p *expressionParser) name(lookup func(string) (string, bool)) string {
	if len(p.tokens) == 0 {
		p.failed = true
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	name, ok := lookup(token)
	if !ok {
		name, ok = lookup(strings.TrimSuffix(token, "+"))
	}
	if !ok {
		p.failed = true
	}
	return name
}

func (p *expressionParser) skip(token string) bool {
	if len(p.tokens) == 0 || !strings.EqualFold(p.tokens[0], token) {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}
