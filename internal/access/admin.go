package access

import (
	"fmt"
	"slices"
	"strings"
)

// An AdminClaim is what makes a token an admin's: a claim of the token, and a value that it must hold.
type AdminClaim struct {
	Name  string // a claim's whole name, or else a dotted path to it
	Value string
}

// adminScope is the rule for tokens that are signed with the secret.
var adminScope = AdminClaim{Name: "scope", Value: "admin"}

// UnmarshalText reads NAME=VALUE.
func (a *AdminClaim) UnmarshalText(text []byte) error {
	name, value, _ := strings.Cut(string(text), "=")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if name == "" || value == "" {
		return fmt.Errorf("%q is not NAME=VALUE, such as realm_access.roles=land-admin", text)
	}
	*a = AdminClaim{Name: name, Value: value}
	return nil
}

// grantedBy reports whether the decoded claims of a token make its bearer an admin. An entry of a list must equal the
// value, so that the group "forum admin" is not "admin". Only a claim that is one string, as scope is, has words.
func (a AdminClaim) grantedBy(claims map[string]any) bool {
	if a == (AdminClaim{}) {
		return false
	}
	switch claim := findClaim(claims, a.Name).(type) {
	case []any:
		return slices.Contains(claim, any(a.Value))
	case string:
		return claim == a.Value || slices.Contains(strings.Split(claim, " "), a.Value)
	}
	return false
}

// findClaim returns the JSON value that a name or a dotted path leads to, or nil.
// A name may hold dots at any level, as URLs and client ids do, so the whole of it is tried first.
func findClaim(object map[string]any, path string) any {
	if value, found := object[path]; found {
		return value
	}
	for i := range len(path) {
		if path[i] != '.' {
			continue
		}
		if inner, isObject := object[path[:i]].(map[string]any); isObject {
			return findClaim(inner, path[i+1:])
		}
	}
	return nil
}
