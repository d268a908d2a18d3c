package checksumdb

import (
	"crypto/rand"
	"os"
	"path"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/note"

	"github.com/moddiff/moddiff/internal/goenv"
)

func newKey(t *testing.T, name string) string {
	_, key, err := note.GenerateKey(rand.Reader, name)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestParseSetting(t *testing.T) {
	key := newKey(t, "db.example/go")
	got, err := ParseSetting(" "+key+"  https://mirror.example ", "")
	if want := (Setting{"db.example/go", key, "https://mirror.example"}); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, value := range []string{
		"", "db.example", "db.example+1234+AAAA", "https://db.example/secret", key + " https://db.example/secret more",
		newKey(t, "db.example/"), newKey(t, "me@db.example"), newKey(t, "db.example?x"), newKey(t, "/db"),
	} {
		if _, err := ParseSetting(value, ""); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", value, err)
		}
	}
}

func TestTheBuiltInKeyFitsGosDefault(t *testing.T) {
	name := goenv.New(os.Environ()).Default("GOSUMDB")
	if name == "" || name == "off" {
		t.Skip("this Go has no default checksum database")
	}
	alias := strings.TrimSuffix(name, path.Ext(name)) + ".region.example"
	for value, url := range map[string]string{
		name:                             "",
		name + " https://mirror.example": "https://mirror.example",
		alias:                            "https://" + alias,
	} {
		got, err := ParseSetting(value, name)
		if want := (Setting{name, name + builtInKey, url}); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", value, got, err)
		}
	}
}
