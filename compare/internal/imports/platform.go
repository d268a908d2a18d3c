package imports

import (
	_ "embed" // for ports.txt
	"go/build/constraint"
	"go/version"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/moddiff/moddiff/moddiff"
)

// A mask is a set of configurations. Port i has bit i of the first word
// without cgo, and of the second word with cgo.
type mask [2]uint64

func (m mask) and(o mask) mask    { return mask{m[0] & o[0], m[1] & o[1]} }
func (m mask) or(o mask) mask     { return mask{m[0] | o[0], m[1] | o[1]} }
func (m mask) andNot(o mask) mask { return mask{m[0] &^ o[0], m[1] &^ o[1]} }
func (m mask) empty() bool        { return m == mask{} }
func (m mask) ports() uint64      { return m[0] | m[1] }
func (m mask) count() int         { return bits.OnesCount64(m[0]) + bits.OnesCount64(m[1]) }

// platforms returns the sorted GOOS/GOARCH pairs.
func (m mask) platforms() (names []string) {
	for i, name := range ports().names {
		if m.ports()&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

var withCgo = mask{0, ^uint64(0)}

// portsFile starts with the version of Go that it describes. Then each port
// has a line: its name, and the tags that the toolchain sets for it.
//
//go:embed ports.txt
var portsFile string

type portTable struct {
	goVersion string   // such as go1.26
	names     []string // GOOS/GOARCH, sorted
	tags      map[string]uint64
}

var ports = sync.OnceValue(func() portTable {
	first, rest, _ := strings.Cut(portsFile, "\n")
	table := portTable{goVersion: strings.TrimSpace(first), tags: map[string]uint64{}}
	alsoCalled := map[string]string{"android": "linux", "ios": "darwin", "illumos": "solaris"}
	for line := range strings.Lines(rest) {
		fields := strings.Fields(line)
		goos, goarch, _ := strings.Cut(fields[0], "/")
		tags := append([]string{goos, goarch, "gc"}, fields[1:]...)
		if other, ok := alsoCalled[goos]; ok {
			tags = append(tags, other)
		}
		if !slices.Contains([]string{"js", "plan9", "wasip1", "windows"}, goos) {
			tags = append(tags, "unix")
		}
		for _, tag := range tags {
			table.tags[tag] |= 1 << len(table.names)
		}
		table.names = append(table.names, fields[0])
	}
	return table
})

// Platforms returns the ports of `go tool dist list`.
func Platforms() []string { return slices.Clone(ports().names) }

// configurations returns those that the options choose.
func (o Options) configurations() (mask, error) {
	names := ports().names
	chosen := uint64(1)<<len(names) - 1
	if len(o.Platforms) > 0 {
		chosen = 0
	}
	for _, name := range o.Platforms {
		i := slices.Index(names, name)
		if i < 0 {
			return mask{}, &PlatformError{name}
		}
		chosen |= 1 << i
	}
	switch {
	case o.Cgo == nil:
		return mask{chosen, chosen}, nil
	case *o.Cgo:
		return mask{0, chosen}, nil
	}
	return mask{chosen, 0}, nil
}

// A target tells in which of the chosen configurations a file is built.
// It is not safe for concurrent use.
type target struct {
	chosen    mask
	tags      []string
	goVersion string // the newest go1.N that holds
	anyTag    bool   // as for go mod vendor: each tag but "ignore" both holds and does not
	freeTags  bool   // likewise, but only for those of [isFreeTag]

	known map[string]mask // by constraint
}

// with returns a copy in which more tags hold.
func (t target) with(tags ...string) *target {
	t.tags = slices.Concat(t.tags, tags)
	t.known = map[string]mask{}
	return &t
}

// withFreeTags returns a copy that builds all that any choice of tags would.
func (t target) withFreeTags() *target {
	t.freeTags = true
	return t.with()
}

// builds returns where the files of a group are built.
func (t *target) builds(g *group) mask {
	on := t.eval(g.Constraint)
	switch {
	case t.anyTag:
		return on
	case g.Package == "documentation": // go/build skips it
		return mask{}
	case g.Cgo:
		on = on.and(withCgo)
	}
	return on.and(t.eval(g.Suffix))
}

// eval takes an expression as it stands after //go:build, or "".
func (t *target) eval(expr string) mask {
	if expr == "" {
		return t.chosen
	}
	on, ok := t.known[expr]
	if !ok {
		if x, err := constraint.Parse("//go:build " + expr); err == nil {
			on = t.holds(x, true)
		}
		t.known[expr] = on
	}
	return on
}

// holds evaluates x. Where tags are open, wanted is the value of a tag that helps x's file to be built.
func (t *target) holds(x constraint.Expr, wanted bool) mask {
	switch x := x.(type) {
	case *constraint.NotExpr:
		return t.chosen.andNot(t.holds(x.X, !wanted))
	case *constraint.AndExpr:
		return t.holds(x.X, wanted).and(t.holds(x.Y, wanted))
	case *constraint.OrExpr:
		return t.holds(x.X, wanted).or(t.holds(x.Y, wanted))
	case *constraint.TagExpr:
		switch {
		case t.anyTag && wanted && x.Tag != "ignore":
			return t.chosen
		case t.anyTag:
		case !t.freeTags || !isFreeTag(x.Tag):
			return t.tag(x.Tag)
		case wanted:
			return t.whereFree(x.Tag).or(t.tag(x.Tag))
		}
	}
	return mask{}
}

func (t *target) tag(name string) mask {
	minor, isRelease := strings.CutPrefix(name, "go1.")
	n, _ := strconv.Atoi(minor)
	switch {
	case slices.Contains(t.tags, name):
		return t.chosen
	case name == "cgo":
		return t.chosen.and(withCgo)
	case isRelease && n > 0 && minor == strconv.Itoa(n) && version.Compare(name, t.goVersion) <= 0:
		return t.chosen
	}
	on := ports().tags[name]
	return t.chosen.and(mask{on, on})
}

// limits describes how a set falls short of the chosen configurations.
func (t *target) limits(on mask) moddiff.Limits {
	var l moddiff.Limits
	for i, name := range ports().names {
		switch bit := uint64(1) << i; {
		case on.ports() == t.chosen.ports():
		case on.ports()&bit != 0:
			l.Platforms = append(l.Platforms, name)
		case t.chosen.ports()&bit != 0:
			l.Except = append(l.Except, name)
		}
	}
	if t.chosen[0] == t.chosen[1] && (on[0] == 0 || on[1] == 0) {
		l.Cgo = new(on[0] == 0)
	}
	return l
}

// The names that count at the end of a file's name. They include ports that are gone or never came.
const (
	knownOS = " aix android darwin dragonfly freebsd hurd illumos ios js linux nacl" +
		" netbsd openbsd plan9 solaris wasip1 windows zos "
	knownArch = " 386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le" +
		" ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm "
)

// suffixConstraint returns what the _GOOS and _GOARCH endings of a file's name demand.
func suffixConstraint(file string) string {
	stem, _, _ := strings.Cut(file, ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")[1:]
	is := func(known, word string) bool {
		return !strings.Contains(word, " ") && strings.Contains(known, " "+word+" ")
	}
	switch n := len(words); {
	case n >= 2 && is(knownOS, words[n-2]) && is(knownArch, words[n-1]):
		return words[n-2] + " && " + words[n-1]
	case n >= 1 && (is(knownOS, words[n-1]) || is(knownArch, words[n-1])):
		return words[n-1]
	}
	return ""
}
