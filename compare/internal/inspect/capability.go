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
	for _, f := range p.Files {
		for _, c := range fileCapabilities(f) {
			c.Package = p.Path
			all = appendCapability(all, c)
		}
	}
	return all
}

// fileCapabilities returns what a file can do, each once.
func fileCapabilities(f imports.File) (all []moddiff.Gain) {
	switch path.Ext(f.Name) {
	case ".s", ".S", ".sx", ".syso":
		return []moddiff.Gain{{Capability: "assembly", File: f.Name}}
	case ".swig", ".swigcxx":
		return []moddiff.Gain{{Capability: "cgo", File: f.Name}}
	}
	for _, imported := range f.Imports {
		if capability := capabilityOf(imported); capability != "" {
			all = appendCapability(all, moddiff.Gain{Capability: capability, File: f.Name, Import: imported})
		}
	}
	return all
}

// appendCapability appends g, unless all has its capability.
func appendCapability(all []moddiff.Gain, g moddiff.Gain) []moddiff.Gain {
	if hasCapability(all, g.Capability) {
		return all
	}
	return append(all, g)
}

func hasCapability(all []moddiff.Gain, capability string) bool {
	return slices.ContainsFunc(all, func(g moddiff.Gain) bool { return g.Capability == capability })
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
