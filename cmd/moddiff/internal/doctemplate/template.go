// Package doctemplate runs a Go text/template over a JSON document, by its JSON names.
package doctemplate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/internal/textfile"
)

// maxSize is the most bytes that a template may have.
const maxSize = 1 << 20

// A Template is a parsed template file.
type Template struct{ *template.Template }

// Read parses the file at path, which messages call name.
func Read(name, path string) (*Template, error) {
	source, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the template %s: %w", text.Name(name), text.WithoutPath(err))
	}
	funcs := template.FuncMap{"short": text.Version, "join": join}
	t, err := template.New(name).Option("missingkey=zero").Funcs(funcs).Parse(source)
	if err != nil {
		return nil, located(err)
	}
	if t.Tree == nil || parse.IsEmptyTree(t.Root) {
		return nil, fmt.Errorf("the template %s prints nothing: it is empty, or has only definitions", text.Name(name))
	}
	return &Template{t}, nil
}

func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxSize {
		return "", fmt.Errorf("larger than %d MiB, the limit for a template", maxSize>>20)
	}
	return strings.ReplaceAll(string(textfile.Decode(data)), "\r\n", "\n"), nil
}

// located returns an error of text/template so that it starts with the file and the line.
func located(err error) error {
	return errors.New(text.Line(strings.TrimPrefix(err.Error(), "template: ")))
}

func join(separator string, items []any) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
	}
	return strings.Join(words, separator)
}

// Execute writes the template's output for a value of [encoding/json]. A name that the document's
// type lacks is an error, also in a branch that is not taken. One that this document leaves out is empty.
func (t *Template) Execute(w io.Writer, document any) error {
	if err := checkNames(t.Template, reflect.TypeOf(document)); err != nil {
		return err
	}
	var out bytes.Buffer
	if err := t.Template.Execute(&out, data(reflect.ValueOf(document))); err != nil {
		return located(err)
	}
	_, err := out.WriteTo(w)
	return err
}

// An absent is an object that the document leaves out. It is false, and its fields are "".
type absent map[string]string

func (absent) String() string { return "" }

// data returns a value as maps, slices and scalars. Its strings are safe to print.
func data(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return data(reflect.Zero(v.Type().Elem()))
		}
		return data(v.Elem())
	case reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = data(v.Index(i))
		}
		return items
	case reflect.Struct:
		object := map[string]any{}
		for name, f := range fields(v.Type()) {
			value := v.FieldByIndex(f.Index)
			object[name] = data(value)
			omitted := value.IsZero() && strings.Contains(f.Tag.Get("json"), ",omit")
			if omitted && indirect(f.Type).Kind() == reflect.Struct {
				object[name] = absent(nil)
			}
		}
		return object
	case reflect.String:
		return text.Line(v.String())
	case reflect.Bool:
		return v.Bool()
	}
	return int(v.Int())
}

// fields returns the fields of a struct by their JSON names.
func fields(t reflect.Type) map[string]reflect.StructField {
	named := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			named[name] = f
		}
	}
	return named
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
