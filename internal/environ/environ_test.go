package environ

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestLookup(t *testing.T) {
	env := []string{"A=1", "AB=x=y", "EMPTY=", "A=2", "broken"}
	if got := Get(env, "EMPTY", "UNSET", "A"); got != "2" {
		t.Errorf("Get = %q, want the last A", got)
	}
	if got := Get(env, "AB"); got != "x=y" {
		t.Errorf("AB = %q", got)
	}
	if _, ok := Lookup(env, "EMPTY"); !ok {
		t.Error("an empty variable counts as unset")
	}
	if _, ok := Lookup(env, "a"); ok != (runtime.GOOS == "windows") {
		t.Errorf("Lookup in another case: %v", ok)
	}
}

func TestDirectoriesAgreeWithOS(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	config, _ := os.UserConfigDir()
	env := os.Environ()
	if got, want := [3]string{Home(env), CacheDir(env), ConfigDir(env)}, [3]string{home, cache, config}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := CacheDir(nil); got != "" {
		t.Errorf("with no environment: %q", got)
	}
}

func TestLookPathSkipsRelativeDirectories(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	program := filepath.Join(dir, "tool.exe")
	if err := os.WriteFile(program, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	if got, err := LookPath([]string{"PATH=" + dir}, "tool.exe"); got != program {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := LookPath([]string{"PATH=."}, "tool.exe"); err == nil {
		t.Errorf("found %q", got)
	}
}
