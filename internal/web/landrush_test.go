package web_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

func TestTheLandRushFillsTheMapThatItNames(t *testing.T) {
	browserTest(t)
	servertest.Need(t, "curl")
	server := servertest.Start(t)
	script := filepath.Join(servertest.Root(), "examples", "land-rush.sh")
	rush := servertest.Command(servertest.Need(t, "sh"), script, "120")
	rush.Env = append(rush.Env, "GRIDSTAKE_URL="+server.URL)
	output, err := rush.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	granted := len(server.All(t, "/claims?asteroid=land-rush").Claims)
	if granted == 0 || !strings.Contains(string(output), fmt.Sprintf("120 stakes: %d granted", granted)) {
		t.Fatalf("the server has %d claims, and the script says:\n%s", granted, output)
	}
	p := browse(t, regexp.MustCompile(`http://\S+`).FindString(string(output)))
	p.awaitExactly("#claims-count", fmt.Sprint(granted))
}
