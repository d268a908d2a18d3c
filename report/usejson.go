package report

import "github.com/moddiff/moddiff/moddiff"

type (
	jsonUse struct {
		Use      moddiff.Use `json:"use,omitempty"`
		Programs []string    `json:"programs,omitzero"`
	}
	jsonImports struct {
		Chain     []string `json:"chain"`
		Platforms []string `json:"platforms,omitempty"`
		Cgo       *bool    `json:"cgo,omitempty"`
	}
)

// newJSONUse gives a built side a list of programs, even if it is empty.
func newJSONUse(use moddiff.Use, programs []string) jsonUse {
	if use != moddiff.UseBuilt {
		return jsonUse{Use: use}
	}
	return jsonUse{use, append([]string{}, programs...)}
}

func newJSONImports(c moddiff.ImportChain) *jsonImports {
	if len(c.Packages) == 0 {
		return nil
	}
	return &jsonImports{c.Packages, c.Limits.Platforms, c.Limits.Cgo}
}
