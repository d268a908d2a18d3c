package remote

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/object"
	"github.com/moddiff/moddiff/gitsrc/internal/refs"
	"github.com/moddiff/moddiff/internal/web"
)

// An advertisement is what a server says of itself and of its references.
//
// go-git's packp has only version 0 of the protocol. In that, a server lists every pull request,
// and as installed gives no object by its hash: not even the parent of a CI checkout.
type advertisement struct {
	version2     bool
	capabilities []string
	format       object.Format
	refs         map[string]ref
}

type ref struct {
	id     object.ID
	peeled object.ID // id, or the object behind it if it is an annotated tag
}

// readAdvertisement reads a server's first words. In version 2 they hold no references.
func readAdvertisement(r io.Reader) (*advertisement, error) {
	a := &advertisement{refs: map[string]ref{}}
	p := &packets{r: r, limit: web.MaxBody}
	for preamble := true; preamble; {
		preamble = false
		err := p.each(func(line string) error {
			switch {
			case strings.HasPrefix(line, "# service="): // over HTTP, with a flush of its own
				preamble = true
			case line == "version 2":
				a.version2, preamble = true, false
			case a.version2:
				if features, ok := strings.CutPrefix(line, "fetch="); ok {
					a.capabilities = append(a.capabilities, strings.Fields(features)...)
				}
				a.capabilities = append(a.capabilities, line)
			case line != "version 1" && !strings.HasPrefix(line, "shallow "):
				line, capabilities, _ := strings.Cut(line, "\x00")
				a.capabilities = append(a.capabilities, strings.Fields(capabilities)...)
				return a.addRef(line)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	var err error
	a.format, err = object.FormatNamed(a.value("object-format"))
	return a, err
}

// addRef reads a line of either version's list.
func (a *advertisement) addRef(line string) error {
	hash, rest, _ := strings.Cut(line, " ")
	name, attributes, _ := strings.Cut(rest, " ")
	id, ok := object.ParseID(hash)
	if !ok {
		return errNotGit
	}
	r := ref{id, id}
	if tag, ok := strings.CutSuffix(name, "^{}"); ok {
		name, r.id = tag, a.refs[tag].id
	}
	for attribute := range strings.FieldsSeq(attributes) {
		if hash, ok := strings.CutPrefix(attribute, "peeled:"); ok {
			if r.peeled, ok = object.ParseID(hash); !ok {
				return errNotGit
			}
		}
	}
	if r.id != "" && refs.ValidName(name) {
		a.refs[strings.Clone(name)] = r
	}
	return nil
}

func (a *advertisement) offers(capability string) bool {
	return slices.Contains(a.capabilities, capability)
}

func (a *advertisement) value(capability string) string {
	for _, c := range a.capabilities {
		if value, ok := strings.CutPrefix(c, capability+"="); ok {
			return value
		}
	}
	return ""
}

// byHash reports whether the server gives objects that no reference names.
func (a *advertisement) byHash() bool { return a.version2 || a.offers("allow-reachable-sha1-in-want") }

func (a *advertisement) command(name string) *message {
	m := &message{}
	m.linef("command=%s", name)
	if format := a.value("object-format"); format != "" {
		m.linef("object-format=%s", format)
	}
	m.delimit()
	return m
}

// listRequest asks a server of version 2 for the references with some prefixes.
func (a *advertisement) listRequest(prefixes []string) string {
	m := a.command("ls-refs")
	m.linef("peel")
	for _, prefix := range prefixes {
		m.linef("ref-prefix %s", prefix)
	}
	m.flush()
	return m.String()
}

func (a *advertisement) readList(r io.Reader) error {
	return (&packets{r: r, limit: web.MaxBody}).each(a.addRef)
}

// A want is one request for objects.
type want struct {
	ids    []object.ID
	depth  int    // 0 for no limit
	filter string // "" for none
}

func (a *advertisement) fetchRequest(w want) string {
	m := &message{}
	options := ""
	if a.version2 {
		m = a.command("fetch")
		m.linef("ofs-delta")
		m.linef("no-progress")
	} else {
		for _, c := range []string{"side-band-64k", "ofs-delta", "no-progress", "shallow", "filter", "object-format=sha256"} {
			if a.offers(c) {
				options += " " + c
			}
		}
	}
	for _, id := range w.ids {
		m.linef("want %s%s", id, options)
		options = ""
	}
	if w.depth > 0 && a.offers("shallow") {
		m.linef("deepen %d", w.depth)
	}
	if w.filter != "" {
		m.linef("filter %s", w.filter)
	}
	if a.version2 {
		m.linef("done")
		m.flush()
	} else {
		m.flush()
		m.linef("done")
	}
	return m.String()
}

// maxPack bounds a reply that goes to disk and not to memory.
const maxPack = 1 << 30

// openPack returns the pack in the reply to a fetchRequest.
func (a *advertisement) openPack(r io.Reader) (io.Reader, error) {
	p := &packets{r: r, limit: web.MaxBody}
	for {
		switch line, err := p.line(); {
		case errors.Is(err, io.EOF) && !a.version2: // after the list of shallow commits
		case errors.Is(err, io.EOF):
			return nil, errNotGit
		case err != nil:
			return nil, err
		case line == "NAK" && !a.version2 && !a.offers("side-band-64k"):
			return io.LimitReader(r, maxPack), nil
		case line == "NAK" && !a.version2, line == "packfile":
			p.limit = maxPack
			return &packBand{packets: p}, nil
		}
	}
}
