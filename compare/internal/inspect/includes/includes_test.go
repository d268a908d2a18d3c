package includes

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/moddiff/moddiff/compare/internal/imports"
)

func TestFind(t *testing.T) {
	for _, c := range []struct {
		name, preamble string
		files          map[string]string
		want           []string
		unfollowed     bool
	}{
		{name: "nested", preamble: `#include "../src/a.c"`, files: map[string]string{"src/a.c": `# /* */ include "b.h"`, "src/b.h": "", "src/c.h": ""}, want: []string{"src/a.c", "src/b.h"}},
		{name: "in a comment", preamble: "// #include FOO", files: map[string]string{"src/a.c": ""}},
		{name: "of the system", preamble: "#include <zlib.h>\n#include \"sys/types.h\""},
		{name: "by a flag of the environment", preamble: "#include <lib/a.h>", files: map[string]string{"inc/lib/a.h": ""}, want: []string{"inc/lib/a.h"}},
		{name: "not found", preamble: `#include "config.h"`, unfollowed: true},
		{name: "by a macro", preamble: "#include FOO", unfollowed: true},
		{name: "forced", preamble: "#cgo CFLAGS: -include ${SRCDIR}/in/a.h", files: map[string]string{"p/in/a.h": ""}, want: []string{"p/in/a.h"}},
		{name: "after a raw string", files: map[string]string{"p/a.cc": "auto s = R\"x(\" /* )x\";\n#include \"in/a.h\"\n// */", "p/in/a.h": ""}, want: []string{"p/a.cc", "p/in/a.h"}},
		{name: "after a label", files: map[string]string{"p/a.S": `start: .include "in/a.s"`}, want: []string{"p/a.S"}, unfollowed: true},
		{name: "a library", preamble: "#cgo LDFLAGS: -L${SRCDIR}/lib -lv", files: map[string]string{"p/lib/libv.a": "!<arch>\n", "p/lib/README": ""}, want: []string{"p/lib/libv.a"}},
		{name: "an archive", preamble: "#cgo LDFLAGS: -Wl,--whole-archive,${SRCDIR}/v.a", files: map[string]string{"p/v.a": "!<arch>\n"}, want: []string{"p/v.a"}},
		{name: "a thin archive", preamble: "#cgo LDFLAGS: ${SRCDIR}/v.a", files: map[string]string{"p/v.a": "!<thin>\n"}, want: []string{"p/v.a"}, unfollowed: true},
		{name: "a library by its file", preamble: "#cgo LDFLAGS: -L${SRCDIR} -l:amd64/v.a", unfollowed: true},
		{name: "for no platform", preamble: "#cgo linux,windows LDFLAGS: ${SRCDIR}/v.a", files: map[string]string{"p/v.a": "!<arch>\n"}},
	} {
		fsys := fstest.MapFS{"p/p.go": {Data: []byte("package p\n/*\n" + c.preamble + "\n*/\nimport \"C\"\n")}}
		for name, text := range c.files {
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
		}
		pkg, err := imports.AnyPackage(fsys, "p")
		if err != nil {
			t.Fatal(err)
		}
		got, err := Find(fsys, "p", pkg, func() ([]string, error) { return slices.Collect(maps.Keys(fsys)), nil })
		if diff := cmp.Diff(c.want, got.Files, cmpopts.EquateEmpty()); diff != "" || err != nil || (got.Unfollowed != "") != c.unfollowed {
			t.Errorf("%s: unfollowed %q, error %v, files (-want +got):\n%s", c.name, got.Unfollowed, err, diff)
		}
	}
}
