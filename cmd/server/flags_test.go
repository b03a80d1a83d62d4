package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualHasEveryCommandFlagAndVariable(t *testing.T) {
	manual, flags := read(t, "../../docs/configuration.md"), 0
	for _, command := range newParser(t.Context(), &commands{}).Model.Children {
		if !strings.Contains(manual, "| `gridstake "+command.Name+"` |") {
			t.Errorf("the manual has no row for the command %s", command.Name)
		}
		for _, flag := range command.Flags {
			flags++
			if row := fmt.Sprintf("| `--%s` | `%s` |", flag.Name, flag.Envs[0]); !strings.Contains(manual, row) {
				t.Errorf("the manual has no row %s", row)
			}
		}
	}
	if flags == 0 {
		t.Error("no flags were found")
	}
}

func TestAnEmptyVariableDoesNotLoosenAccess(t *testing.T) {
	for _, variable := range []string{
		"GRIDSTAKE_JWT_SECRET", "GRIDSTAKE_JWKS_URL", "GRIDSTAKE_ADMIN_CLAIM", "GRIDSTAKE_JWT_ISSUER",
		"GRIDSTAKE_JWT_AUDIENCE", "GRIDSTAKE_STORE",
	} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "")
			if _, err := newParser(t.Context(), &commands{}).Parse(nil); !strings.Contains(fmt.Sprint(err), variable) {
				t.Errorf("got %v", err)
			}
		})
	}
}
