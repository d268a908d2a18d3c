package license

import (
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/github/go-spdx/v2/spdxexp"
	"github.com/github/go-spdx/v2/spdxexp/spdxlicenses"

	"github.com/moddiff/moddiff/internal/sets"
)

var update = flag.Bool("update", false, "write the lists of SPDX names")

func TestSPDXNames(t *testing.T) {
	for file, names := range map[string][]string{
		"spdx_licenses.txt":   slices.Concat(spdxlicenses.GetLicenses(), spdxlicenses.GetDeprecated()),
		"spdx_exceptions.txt": spdxlicenses.GetExceptions(),
	} {
		want := sets.Sorted(names)
		if *update {
			if err := os.WriteFile(file, []byte(strings.Join(want, "\n")+"\n"), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		got, err := os.ReadFile(file)
		if err != nil || !slices.Equal(strings.Fields(string(got)), want) {
			t.Errorf("%s is not go-spdx's list (%v); run this test with -update", file, err)
		}
	}
}

func TestSatisfiedAgreesWithGoSPDX(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"MIT", "ISC", "Zlib", "BUSL-1.1"}
	pick := func() string { return names[random.IntN(len(names))] }
	operator := func() string { return []string{" AND ", " OR "}[random.IntN(2)] }
	for range 200 {
		choice := pick() + operator() + pick()
		if random.IntN(2) == 0 {
			choice = "(" + choice + ")"
		}
		choice += operator() + pick()
		accepted := []string{pick(), pick()}
		want, err := spdxexp.Satisfies(choice, accepted)
		if err != nil {
			t.Fatal(err)
		}
		e, _ := parseExpression(choice, spdxName)
		if got := Satisfied(e.String(), func(name string) bool { return slices.Contains(accepted, name) }); got != want {
			t.Errorf("%v satisfy %s: %v, want %v", accepted, choice, got, want)
		}
	}
}
