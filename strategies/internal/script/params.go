package script

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/stalemate/stalemate/internal/suggest"
	"github.com/stalemate/stalemate/model"
)

func param(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	a := actorOf(thread)
	if a.run != nil {
		return nil, errors.New("param can be used only at the top level: move it there and use its variable here")
	}
	var name string
	var setting starlark.Value
	if err := starlark.UnpackArgs("param", args, kwargs, "name", &name, "default", &setting); err != nil {
		return nil, fmt.Errorf("%w: write it like param(\"ttl\", 5 * minute)", err)
	}
	if name == "" || name != strings.TrimSpace(name) || strings.Contains(name, "=") {
		return nil, fmt.Errorf("--set could not name a parameter %q: use a plain word", name)
	}
	if slices.Contains(a.script.paramNames(), name) {
		return nil, fmt.Errorf("parameter %q is declared twice: declare it once and use its variable", name)
	}
	if _, err := weigh(setting); err != nil {
		return nil, err
	}
	text, overridden := a.script.overrides[name]
	// A default keeps its type when it is spelt back, even if no text could give that type.
	if overridden && text != spell(setting) {
		var err error
		if setting, err = override(name, setting, text); err != nil {
			return nil, err
		}
	}
	source := a.script.source
	source.Params = append(source.Params, model.Param{Name: name, Value: spell(setting), Overridden: overridden})
	return setting, nil
}

// override reads the text of a --set, and refuses what would silently mean something else.
func override(name string, initial starlark.Value, text string) (starlark.Value, error) {
	setting := parseSetting(text)
	_, isText := setting.(starlark.String)
	_, isInt := setting.(starlark.Int)
	switch initial.(type) {
	case duration:
		if isInt && bool(setting.Truth()) {
			return nil, needsUnit(name, text)
		}
	case starlark.Bool:
		if isText {
			return nil, fmt.Errorf("--set %s=%s: write %[1]s=true or %[1]s=false", name, text)
		}
	case starlark.Float:
		if number, err := strconv.ParseFloat(text, 64); err == nil && isText {
			return starlark.Float(number), nil
		}
	}
	return setting, nil
}

func parseSetting(text string) starlark.Value {
	word := strings.ToLower(strings.TrimSpace(text))
	switch word {
	case "true":
		return starlark.True
	case "false":
		return starlark.False
	case "none":
		return starlark.None
	}
	if n, ok := new(big.Int).SetString(word, 10); ok {
		return starlark.MakeBigInt(n)
	}
	if d, err := model.ParseDuration(text); err == nil {
		return duration(d.Milliseconds())
	}
	return starlark.String(text)
}

// spell writes a setting as --set reads it.
func spell(setting starlark.Value) string {
	switch setting := setting.(type) {
	case starlark.String:
		return string(setting)
	case starlark.Bool, starlark.NoneType:
		return strings.ToLower(setting.String())
	}
	return setting.String()
}

func (s *script) paramNames() []string {
	var names []string
	for _, p := range s.source.Params {
		names = append(names, p.Name)
	}
	return names
}

func (s *script) checkOverrides() error {
	declared := s.paramNames()
	for _, name := range slices.Sorted(maps.Keys(s.overrides)) {
		if !slices.Contains(declared, name) {
			return s.mistake(0, suggest.Unknown("parameter", name, declared).Error())
		}
	}
	return nil
}

// bareNumber words the mistake of a number where a duration belongs.
func (s *script) bareNumber(what string, number starlark.Value) error {
	for _, p := range s.source.Params {
		if p.Overridden && p.Value == number.String() {
			return needsUnit(p.Name, p.Value)
		}
	}
	return fmt.Errorf("%s of %v has no unit: write %[2]v * second or %[2]v * ms", what, number)
}

func needsUnit(name, number string) error {
	if number == "0" {
		return fmt.Errorf("--set %s=0 has no unit: write %[1]s=0ms or, for no TTL, %[1]s=none", name)
	}
	return fmt.Errorf("--set %s=%s has no unit: write %[1]s=%[2]ss or %[1]s=%[2]sms (in a file, %[2]s * second)", name, number)
}
