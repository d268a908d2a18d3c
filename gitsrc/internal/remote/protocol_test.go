package remote

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/gitsrc/internal/refs"
	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestParseAddress(t *testing.T) {
	for address, want := range map[string]string{
		"git@example.com:team/app.git": "ssh git example.com  team/app.git",
		"example.com:/srv/app":         "ssh  example.com  /srv/app",
		"git@[::1]:app":                "ssh git ::1  app",
		"ssh://u@example.com:2222/~/a": "ssh u example.com 2222 ~/a",
		"git+ssh://example.com/a":      "ssh  example.com  /a",
		"https://u:p@example.com/a":    "https u example.com  /a",
		"ftp://example.com/a":          `the scheme "ftp" is not supported`,
		"ext::sh -c id":                `the scheme "ext::" is not supported`,
		"https://u:secret@[/a":         "the URL is malformed",
		"https:///a":                   "the URL has no host",
		"ssh://-oProxyCommand=id/a":    `a user, host or path that begins with "-" would pass for an option`,
	} {
		got := ""
		if u, err := parseAddress(address); err != nil {
			got = err.Error()
		} else {
			got = strings.Join([]string{u.Scheme, u.User.Username(), u.Hostname(), u.Port(), u.Path}, " ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://token@example.com/a": "https://example.com/a", "ssh://u:secret@example.com/a": "ssh://example.com/a",
		"u:secret@example.com/a": "example.com/a", "ssh://git@example.com/a": "ssh://git@example.com/a",
		"git@example.com:a": "git@example.com:a", "../a@b": "../a@b",
	} {
		if got := Redact(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func advertisements(tb testing.TB) (all []string) {
	repo := gittest.Init(tb)
	repo.Commit("one", nil)
	repo.Git("tag", "-a", "-m", "tag", "v1")
	for _, version := range []string{"0", "1", "2"} {
		cmd := repo.Command("upload-pack", "--advertise-refs", ".")
		cmd.Env = append(cmd.Env, "GIT_PROTOCOL=version="+version)
		out, err := cmd.Output()
		if err != nil {
			tb.Fatal(err)
		}
		all = append(all, string(out), "001e# service=git-upload-pack\n0000"+string(out))
	}
	return all
}

func TestAListCutShortIsNeverTakenForWhole(t *testing.T) {
	for _, whole := range advertisements(t) {
		a, err := readAdvertisement(strings.NewReader(whole))
		if err != nil || !a.version2 && (len(a.refs) != 3 || a.refs["refs/tags/v1"].peeled != a.refs["HEAD"].id) {
			t.Fatalf("%q: %+v, %v", whole, a, err)
		}
		for n := range len(whole) {
			if _, err := readAdvertisement(strings.NewReader(whole[:n])); !errors.Is(err, errCutShort) {
				t.Fatalf("%q: %v", whole[:n], err)
			}
		}
	}
}

// FuzzReply reads any text as each reply of a server, and as an address.
func FuzzReply(f *testing.F) {
	for _, seed := range append(advertisements(f), "0011shallow-info\n0001000dpackfile\n0009\x01PACK0006\x02.0000", "0008NAK\n0007\x03no", "git@[::1]:a") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := readAdvertisement(strings.NewReader(text)); err == nil {
			for name, r := range a.refs {
				if !refs.ValidName(name) || r.id == "" || r.peeled == "" {
					t.Fatalf("took in %q: %v", name, r)
				}
			}
		}
		for _, a := range []*advertisement{{version2: true}, {capabilities: []string{"side-band-64k"}}} {
			if pack, err := a.openPack(strings.NewReader(text)); err == nil {
				if data, _ := io.ReadAll(pack); len(data) > len(text) {
					t.Fatalf("%d bytes came out of %d", len(data), len(text))
				}
			}
		}
		_, _ = LocalPath(text, "")
		if u, err := parseAddress(text); err == nil && strings.HasPrefix(u.Hostname(), "-") {
			t.Fatalf("%q would be an option of ssh", Redact(text))
		}
	})
}
