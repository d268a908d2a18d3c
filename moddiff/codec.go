package moddiff

import (
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
)

// A codec writes an entry as fields that each end in NUL, or reads one.
// One description of the fields serves both ways. With encoding/gob or
// encoding/json, a repeated run is over a tenth slower.
type codec struct {
	reading  bool
	in       string
	out      []byte
	revision string // of the positions that are read
	failed   bool
}

func encodeEntry(e *entry) ([]byte, bool) {
	var c codec
	c.entry(e)
	return c.out, !c.failed
}

func decodeEntry(data []byte, revision string) (*entry, bool) {
	c := codec{reading: true, in: string(data), revision: revision}
	e := new(entry)
	c.entry(e)
	return e, !c.failed && c.in == ""
}

func (c *codec) entry(e *entry) {
	l := &e.list
	each(c, &e.more, c.text)
	c.text(&l.Path)
	c.text(&l.Dir)
	c.text((*string)(&l.Scope))
	c.text(&l.Go)
	c.text(&l.Toolchain)
	c.position(&l.GoPos)
	c.position(&l.ToolchainPos)
	each(c, &l.Members, c.text)
	each(c, &l.Files, c.text)
	each(c, &l.Modules, func(m *Module) {
		c.text(&m.Path)
		c.text(&m.Version)
		c.version(&m.Replace)
		c.text((*string)(&m.Relation))
	})
	each(c, &l.Requires, func(r *Requirement) {
		c.text(&r.Path)
		c.text(&r.Version)
		c.flag(&r.Indirect)
		c.position(&r.Pos)
	})
	each(c, &l.Replaces, func(r *Replacement) {
		c.version(&r.Old)
		c.version(&r.New)
		c.flag(&r.Outside)
		c.position(&r.Pos)
	})
	each(c, &l.GoRequirements, func(r *GoRequirement) {
		c.version(&r.Module)
		c.text(&r.Go)
	})
	c.text(&l.RaisedGo)
	each(c, &l.MissingSums, c.version)
	each(c, &e.verifiedBy, c.text)
	each(c, &l.Warnings, func(w *Warning) {
		c.text((*string)(&w.Code))
		c.text(&w.Module)
		c.position(&w.Pos)
		c.spans(&w.What)
		c.spans(&w.Advice)
	})
}

func (c *codec) text(s *string) {
	if c.reading {
		*s = c.next()
		return
	}
	c.failed = c.failed || strings.Contains(*s, "\x00")
	c.out = append(append(c.out, *s...), 0)
}

// next reads a field.
func (c *codec) next() string {
	end := strings.IndexByte(c.in, 0)
	if end < 0 {
		c.failed = true
		return ""
	}
	field := c.in[:end]
	c.in = c.in[end+1:]
	return field
}

// spans puts a length before a text, as it has NULs of its own.
func (c *codec) spans(t *span.Text) {
	if !c.reading {
		data, _ := t.AppendBinary(nil) // which cannot fail
		size := len(data)
		c.number(&size)
		c.out = append(c.out, data...)
		return
	}
	var size int
	c.number(&size)
	if size < 0 || size > len(c.in) || t.UnmarshalBinary([]byte(c.in[:size])) != nil {
		c.failed = true
		return
	}
	c.in = c.in[size:]
}

func (c *codec) number(n *int) {
	if !c.reading {
		c.out = append(strconv.AppendInt(c.out, int64(*n), 10), 0)
		return
	}
	var err error
	*n, err = strconv.Atoi(c.next())
	c.failed = c.failed || err != nil
}

func (c *codec) flag(b *bool) {
	if !c.reading {
		c.out = append(strconv.AppendBool(c.out, *b), 0)
		return
	}
	*b = c.next() == "true"
}

func (c *codec) version(m *module.Version) {
	c.text(&m.Path)
	c.text(&m.Version)
}

func (c *codec) position(p *Position) {
	c.text(&p.File)
	c.number(&p.Line)
	if c.reading {
		p.Revision = c.revision
	}
}

func each[T any](c *codec, items *[]T, item func(*T)) {
	n := len(*items)
	c.number(&n)
	if c.reading && n != 0 {
		if c.failed || n < 0 || n > len(c.in) {
			c.failed = true
			return
		}
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}
