package goenv

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/moddiff/moddiff/internal/testkit/gittest"
)

func TestAgreesWithGoEnv(t *testing.T) {
	goCommand, err := exec.LookPath("go")
	if err != nil {
		t.Skip("no go command")
	}
	home, file := t.TempDir(), filepath.Join(t.TempDir(), "env")
	base := []string{"PATH=" + filepath.Dir(goCommand), "HOME=" + home, "USERPROFILE=" + home, "GOTOOLCHAIN=local"}
	for name, tt := range map[string]struct {
		file string
		env  []string
	}{
		"nothing set":        {},
		"file":               {file: "GOPROXY=https://a.example\nGOPRIVATE=corp.example\n# GOPATH=/no\n"},
		"environment first":  {file: "GOPROXY=https://a.example\n", env: []string{"GOPROXY=off", "GONOPROXY=none", "GOPRIVATE=x.example"}},
		"empty environment":  {file: "GOPROXY=https://a.example", env: []string{"GOPROXY="}},
		"last line wins":     {file: "GOPROXY=off\nGOPROXY=direct\n"},
		"file is turned off": {file: "GOPROXY=off\n", env: []string{"GOENV=off"}},
		"GOPATH list":        {env: []string{"GOPATH=" + filepath.Join(home, "a") + string(filepath.ListSeparator) + filepath.Join(home, "b")}},
		"GOMODCACHE":         {file: "GOMODCACHE=" + filepath.Join(home, "mods") + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := os.WriteFile(file, []byte(tt.file), 0o600); err != nil {
				t.Fatal(err)
			}
			// Telemetry would write to the home directory after the command has ended.
			env := append(append([]string{"GOENV=" + file, "GO_TELEMETRY_CHILD=2"}, base...), tt.env...)
			cmd := exec.Command(goCommand, "env", "GOPROXY", "GONOPROXY", "GOMODCACHE")
			cmd.Dir, cmd.Env = home, env
			want, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			s := New(env)
			if got := s.Get("GOPROXY") + "\n" + s.Private("GONOPROXY") + "\n" + s.ModCache() + "\n"; got != string(want) {
				t.Errorf("got:\n%sgo env:\n%s", got, want)
			}
		})
	}
}

func TestFindsInstallation(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	dir := t.TempDir()
	gittest.WriteFiles(t, dir, map[string]string{
		"sdk/go.env": "GOPROXY=sdk\n", "sdk/bin/go": "", "other/go.env": "GOPROXY=other\n", "usr/local/bin/x": "",
		"env": "GOROOT=" + dir + "/other\n",
	})
	if err := os.Chmod(dir+"/sdk/bin/go", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(dir+"/sdk/bin/go", dir+"/usr/local/bin/go"); err != nil {
		t.Fatal(err)
	}
	for want, env := range map[string][]string{
		"sdk":   {"PATH=" + dir + "/usr/local/bin"},
		"other": {"PATH=" + dir + "/sdk/bin", "GOENV=" + dir + "/env"},
		"":      {"PATH=" + dir},
	} {
		if got := New(env).Get("GOPROXY"); got != want {
			t.Errorf("%v: GOPROXY is %q, want %q", env, got, want)
		}
	}
}

// FuzzParse checks that the way an editor saves the file changes nothing.
func FuzzParse(f *testing.F) {
	f.Add("GOPROXY=https://a.example,direct\nGOPRIVATE=*.corp.example")
	f.Add("# comment\n=\nlower=case\nGOFLAGS=-a=b\n\n")
	f.Fuzz(func(t *testing.T, data string) {
		data = "\n" + data
		clean, saved := parse(data), parse("\ufeff"+strings.ReplaceAll(data, "\n", " \r\n"))
		if !maps.Equal(clean, saved) {
			t.Errorf("clean: %q\nwith a BOM, CRLF and trailing spaces: %q", clean, saved)
		}
	})
}
