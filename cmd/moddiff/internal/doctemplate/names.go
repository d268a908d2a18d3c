package doctemplate

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/moddiff/moddiff/internal/text"
)

// A checker follows the type of dot through a template. A type of nil is unknown, as that of a function's result.
type checker struct {
	set     *template.Template
	anyName map[string]bool // the names at any depth of the document, which is all that can be asked of an unknown type
	called  map[call]bool
	err     error
}

type call struct {
	name string
	dot  reflect.Type
}

// A scope has the types of dot, under ".", and of the variables.
type scope map[string]reflect.Type

// checkNames returns an error for the first name in t that a document of that type cannot have.
func checkNames(t *template.Template, document reflect.Type) error {
	c := &checker{set: t, anyName: map[string]bool{}, called: map[call]bool{}}
	c.collect(document, map[reflect.Type]bool{})
	c.walk(t.Root, scope{".": document, "$": document})
	return c.err
}

func (c *checker) collect(t reflect.Type, seen map[reflect.Type]bool) {
	t = indirect(t)
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Slice:
		c.collect(t.Elem(), seen)
	case reflect.Struct:
		for name, f := range fields(t) {
			c.anyName[name] = true
			c.collect(f.Type, seen)
		}
	}
}

// walk checks a node, and returns the type of its value.
func (c *checker) walk(node parse.Node, s scope) reflect.Type {
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			for _, child := range n.Nodes {
				c.walk(child, s)
			}
		}
	case *parse.ActionNode:
		c.walk(n.Pipe, s)
	case *parse.IfNode:
		c.branch(&n.BranchNode, s)
	case *parse.WithNode:
		c.branch(&n.BranchNode, s)
	case *parse.RangeNode:
		c.branch(&n.BranchNode, s)
	case *parse.TemplateNode:
		dot := c.walk(n.Pipe, s)
		if t := c.set.Lookup(n.Name); t != nil && t.Tree != nil && !c.called[call{n.Name, dot}] {
			c.called[call{n.Name, dot}] = true
			c.walk(t.Root, scope{".": dot, "$": dot})
		}
	case *parse.PipeNode:
		return c.pipe(n, s)
	case *parse.DotNode:
		return s["."]
	case *parse.FieldNode:
		return c.lookUp(n, s["."], n.Ident)
	case *parse.VariableNode:
		return c.lookUp(n, s[n.Ident[0]], n.Ident[1:])
	case *parse.ChainNode:
		return c.lookUp(n, c.walk(n.Node, s), n.Field)
	}
	return nil
}

func (c *checker) pipe(p *parse.PipeNode, s scope) (result reflect.Type) {
	if p == nil {
		return nil
	}
	for _, command := range p.Cmds {
		types := make([]reflect.Type, len(command.Args))
		for i, arg := range command.Args {
			types[i] = c.walk(arg, s)
		}
		result = types[0]
		if f, ok := command.Args[0].(*parse.IdentifierNode); ok && f.Ident == "index" && len(types) == 3 {
			if name, ok := command.Args[2].(*parse.StringNode); ok {
				result = c.lookUp(name, types[1], []string{name.Text})
			} else {
				result = element(types[1])
			}
		}
	}
	for _, v := range p.Decl {
		s[v.Ident[0]] = result
		if p.IsAssign {
			s[v.Ident[0]] = nil
		}
	}
	return result
}

func (c *checker) branch(b *parse.BranchNode, outer scope) {
	s := maps.Clone(outer)
	value := c.pipe(b.Pipe, s)
	c.walk(b.ElseList, maps.Clone(s))
	switch b.NodeType {
	case parse.NodeWith:
		s["."] = value
	case parse.NodeRange:
		s["."] = element(value)
		for i, v := range b.Pipe.Decl {
			s[v.Ident[0]] = nil
			if i == len(b.Pipe.Decl)-1 {
				s[v.Ident[0]] = s["."]
			}
		}
	}
	c.walk(b.List, s)
	for name, t := range outer {
		if name != "." && s[name] != t {
			outer[name] = nil // it may have been assigned to
		}
	}
}

func element(t reflect.Type) reflect.Type {
	if t == nil || t.Kind() != reflect.Slice {
		return nil
	}
	return t.Elem()
}

// lookUp returns the type at the end of a chain of names.
func (c *checker) lookUp(at parse.Node, t reflect.Type, names []string) reflect.Type {
	for _, name := range names {
		var choices []string
		switch {
		case t == nil && c.anyName[name]:
			continue
		case t == nil:
			choices = slices.Sorted(maps.Keys(c.anyName))
		case indirect(t).Kind() == reflect.Struct:
			named := fields(indirect(t))
			if f, ok := named[name]; ok {
				t = f.Type
				continue
			}
			choices = slices.Sorted(maps.Keys(named))
		}
		place, _ := c.set.ErrorContext(at)
		err := fmt.Errorf("%s: the document has no field %q here\n%s", text.Line(place), name, advice(name, t, choices))
		c.err = cmp.Or(c.err, err)
		return nil
	}
	return t
}

func advice(name string, t reflect.Type, choices []string) string {
	switch near := text.Nearest(strings.ToLower(name), choices, 1); {
	case len(near) > 0:
		return "Did you mean ." + near[0] + "?"
	case len(choices) > 0:
		return "The fields are " + strings.Join(choices, ", ") + "."
	case t.Kind() == reflect.Slice:
		return "It is an array: go through it with range."
	}
	return "It is a plain value, without fields."
}
