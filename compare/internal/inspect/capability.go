package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/moddiff/moddiff/compare/internal/imports"
	"github.com/moddiff/moddiff/moddiff"
)

// gains returns what the packages at TO can do that none at FROM could.
func gains(from, to []imports.Package) (found []moddiff.Gain) {
	had := map[string]bool{}
	for _, p := range from {
		for _, c := range capabilities(p) {
			had[c.Capability] = true
		}
	}
	for _, p := range to {
		found = append(found, slices.DeleteFunc(capabilities(p), func(c moddiff.Gain) bool { return had[c.Capability] })...)
	}
	slices.SortFunc(found, func(a, b moddiff.Gain) int {
		return cmp.Or(strings.Compare(a.Capability, b.Capability), strings.Compare(a.Package, b.Package))
	})
	return found
}

// capabilities returns what a package can do, each once.
func capabilities(p imports.Package) (all []moddiff.Gain) {
	add := func(capability, file, imported string) {
		if capability != "" && !slices.ContainsFunc(all, func(c moddiff.Gain) bool { return c.Capability == capability }) {
			all = append(all, moddiff.Gain{Capability: capability, Package: p.Path, File: file, Import: imported})
		}
	}
	for _, f := range p.Files {
		switch path.Ext(f.Name) {
		case ".s", ".S", ".sx", ".syso":
			add("assembly", f.Name, "")
		case ".swig", ".swigcxx":
			add("cgo", f.Name, "")
		}
		for _, imported := range f.Imports {
			add(capabilityOf(imported), f.Name, imported)
		}
	}
	return all
}

// capabilityOf returns what importing a package lets one do, or "".
// Packages that only parse, such as net/url and net/netip, give nothing.
func capabilityOf(importPath string) string {
	switch importPath {
	case "os/exec", "golang.org/x/sys/execabs":
		return "exec"
	case "net", "net/http", "net/http/cgi", "net/http/fcgi", "net/http/httptest", "net/http/httputil", "net/http/pprof",
		"net/rpc", "net/rpc/jsonrpc", "net/smtp", "net/textproto", "crypto/tls", "log/syslog",
		"golang.org/x/net/http2", "golang.org/x/net/icmp", "golang.org/x/net/proxy", "golang.org/x/net/websocket":
		return "network"
	case "syscall", "syscall/js", "golang.org/x/sys/unix", "golang.org/x/sys/plan9", "golang.org/x/sys/windows":
		return "syscall"
	case "unsafe", "plugin":
		return importPath
	case "C":
		return "cgo"
	}
	if strings.HasPrefix(importPath, "golang.org/x/sys/windows/") {
		return "syscall"
	}
	return ""
}
