//go:build unix

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/testonly/pgtest"
	"gridstake/internal/testonly/servertest"
)

func TestTheManualsBackupRestoreAndSalvageWorkOnAProtectedServer(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "curl")
	servertest.Need(t, "jq")
	t.Run("SQLite", func(t *testing.T) {
		o, store := newOperator(t), largeFile(t)
		corrupt := func() { editFile(t, store, "settler 70.", "settler 00.") }
		o.salvageUnderTokens(store, store, o.blocks("Backup and restore")[1], corrupt)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		o, d := newOperator(t), largeDatabase(t, pgtest.Start(t))
		corrupt := func() { d.sql(t, "UPDATE gridstake_events SET owner = 'eve' WHERE position = 70") }
		o.salvageUnderTokens(d.url, d.Database(t), o.blocks("Backup and restore")[2], corrupt)
	})
}

// salvageUnderTokens loses no claim of a store, which the commands in restore replace with restored.
func (o operator) salvageUnderTokens(store, restored, restore string, corrupt func()) {
	t := o.t
	page, err := os.ReadFile("../docs/operations.md")
	must(t, err)
	asAdmin := regexp.MustCompile("export GRIDSTAKE_TOKEN=[^`]*").FindString(string(page)) + "\n"
	port, err := servertest.FreePort()
	must(t, err)
	salvage := o.blocks("Corrupt journal")
	save, bringBack := salvage[0], strings.ReplaceAll(salvage[1], "8099", fmt.Sprint(port))
	const tokens = "GRIDSTAKE_JWT_SECRET=" + secret
	player := tokenFor(t, "ada", false)
	notAdmins := []string{"GRIDSTAKE_TOKEN=", "GRIDSTAKE_TOKEN=" + player, "GRIDSTAKE_TOKEN=forged"}

	s := startProtected(t, store)
	awaitLog(t, s, "snapshot saved")
	s.Do(t, "PUT", "/asteroids/vesta", `{"hold_seconds":3600,"max_side":5,"max_claims_per_owner":2}`, 201)
	paid := s.As(player).Stake(t, stake{Width: 1, Height: 1, Ref: "order 1", Asteroid: "vesta"})
	o.paste(o.blocks("Backup and restore")[0], "events are sound", "store="+store, tokens)
	s.Post(t, paid.Path()+"/confirm", "", 200)
	s.As(player).Stake(t, stake{X: 1, Width: 1, Height: 1, Ref: "order 2", Asteroid: "vesta"})
	s.Do(t, "PATCH", "/asteroids/vesta", `{"max_side":null,"admin_only":true}`, 200)
	s.Post(t, "/claims/3/transfer", `{"owner":"heir","ref":"a will"}`, 201)
	s.Do(t, "DELETE", "/claims/1", "", 204)
	want := registryOf(t, s)
	must(t, s.Stop())

	corrupt()
	s = servertest.StartUnready(t, "--store", store, "--jwt-secret", secret, "--public-owners")
	awaitLog(t, s, "stopped writing")
	for _, token := range notAdmins {
		o.paste(save, "set GRIDSTAKE_TOKEN to an admin's token", "url="+s.URL, token)
		o.find("saved", 0)
	}
	o.paste(asAdmin+save, fmt.Sprint("saved ", len(want)-2, " claims"), "url="+s.URL, tokens)
	if folder, err := os.Stat(o.path("saved")); err != nil || folder.Mode().Perm() != 0o700 {
		t.Errorf("other users may read the saved owners: %v, %v", folder, err)
	}
	must(t, s.Stop())
	o.paste(restore, "copied", "store="+store, "empty="+restored, "restore="+o.find("backup-*.db", 1)[0], tokens)

	s = startProtected(t, restored)
	backedUp := registryOf(t, s)
	for _, token := range notAdmins {
		o.paste("deploy/salvage.sh bring-back "+s.URL+" saved", "set GRIDSTAKE_TOKEN to an admin's token", token)
	}
	if !slices.Equal(registryOf(t, s), backedUp) {
		t.Error("it changed the registry without an admin's token")
	}
	must(t, s.Stop())

	o.paste(asAdmin+bringBack, "the server has exactly the saved claims", "store="+restored, tokens)
	if got := registryOf(t, startProtected(t, restored)); !slices.Equal(got, want) {
		t.Errorf("the %d claims and the rules differ from the %d before", len(got), len(want))
	}
}
