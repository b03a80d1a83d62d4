//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

const secret = "a-secret-that-is-long-enough-for-hs256"

func TestTokensFromTheCommandWorkAndNoSecretIsLogged(t *testing.T) {
	t.Parallel()
	flags := []string{"--jwt-secret", secret, "--jwt-issuer=us", "--jwt-audience=land"}
	token := func(args ...string) string {
		return strings.TrimSpace(run(t, 0, "ey", append(append([]string{"token"}, args...), flags...)...))
	}
	ada, admin, expired := token("--owner", "ada"), token("--owner", "root", "--admin"),
		token("--owner", "ada", "--ttl", "1ns")
	s := servertest.Start(t, flags...)
	s.As(admin).Do(t, http.MethodPut, "/asteroids/default", `{"max_side":5}`, 200)
	if got := s.As(ada).Stake(t, stake{Width: 1, Height: 1}); got.Owner != "ada" {
		t.Errorf("got %v", got)
	}
	s.As(expired).Post(t, "/claims", "{}", 401)
	s.As(ada).Do(t, http.MethodPut, "/asteroids/ceres", "{}", 403)
	s.As(admin).Do(t, http.MethodPut, "/asteroids/ceres", "{}", 201)
	must(t, s.Stop())
	for _, hidden := range []string{secret, ada, admin, expired} {
		if strings.Contains(s.Log(), hidden) {
			t.Errorf("the log holds %s", hidden)
		}
	}
}

func TestTheHealthcheckFindsAServerOnEveryInterface(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--addr=:0")
	run(t, 0, "", "healthcheck", "--addr", strings.TrimPrefix(s.URL, "http://127.0.0.1"))
}

func TestTheRateLimitTellsClientsApartBehindATrustedProxy(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, "--rate-limit=1", "--trusted-proxy=192.0.2.0/24,127.0.0.1", "--no-auth-host=127.0.0.1")
	plot := stake{Width: 1, Height: 1}.String()
	host := 0
	servertest.Eventually(t, "the hosts of one IPv6 network are limited together", func() bool {
		host++
		return status(s.With("X-Forwarded-For", fmt.Sprintf("2001:db8::%x", host)), http.MethodPost, "/claims", plot) == 429
	})
	s.With("X-Forwarded-For", "2001:db8:1::1").Post(t, "/claims", plot, 409)
	s.With("X-Forwarded-For", "2001:db8::1, 198.51.100.1, 192.0.2.7").Post(t, "/claims", plot, 409)
}

func TestAnAddressInUseIsExplained(t *testing.T) {
	t.Parallel()
	run(t, 1, "choose another --addr", "--addr", strings.TrimPrefix(servertest.Start(t).URL, "http://"))
}

func TestABadCommandLineIsExplained(t *testing.T) {
	t.Parallel()
	for words, c := range map[string]struct {
		exitCode int
		args     string
	}{
		"at least 32 bytes":         {1, "--jwt-secret=s3cret --store=j.db"},
		"given but empty":           {2, "--jwt-secret="},
		"unexpected argument ***":   {2, "serve --jwt-secret= s3cret"},
		"perhaps try":               {2, "--jwt-secret --s3cret"},
		"needs the server's":        {1, "token --owner=ada"},
		"at least 1":                {2, "--max-pending=0"},
		"STORE, is given but empty": {2, "--store="},
		"must not be negative":      {2, "--rate-limit=-1"},
		"--ttl must be positive":    {1, "token --owner=ada --ttl=0s --jwt-secret=" + secret},
		"missing.crt": {1,
			"--store=postgres://ada:s3cret@127.0.0.1/db?sslmode=verify-ca&sslrootcert=missing.crt"},
		"no token would be":          {2, "--jwt-issuer=us"},
		"--admin-claim need":         {2, "--admin-claim=roles=boss --store=j.db --jwt-secret=" + secret},
		"is not NAME=VALUE":          {2, "--admin-claim=boss --jwt-secret=" + secret},
		"must be one of":             {2, "--log-format=xml"},
		"delay must not be negative": {2, "--shutdown-delay=-1s"},
		"another --debug-addr":       {1, "--debug-addr=127.0.0.1"},
		"neither an address":         {2, "--trusted-proxy=proxy"},
		"CORS origin":                {1, "--cors-origin=example.com"},
		"JWKS URL":                   {2, "--jwks-url=keys.json --jwt-issuer=us"},
		"starts with postgres://":    {1, "--store=mysql://ada:s3cret@127.0.0.1/db"},
		"percent-encoded":            {1, "--store=postgres://ada:a/s3cret@127.0.0.1/db"},
		"unexpected argument":        {2, "serve postgres://ada:s3cret@127.0.0.1/db"},
		"no such file or director":   {1, "--store=missing/j.db"},
		"does not exist":             {1, "copy --from=missing.db --to=new.db"},
	} {
		if output := run(t, c.exitCode, words, strings.Fields(c.args)...); strings.Contains(output, "s3cret") {
			t.Errorf("a secret is shown: %s", output)
		}
	}
}

func TestEveryFlagIsExplainedAndIsAVariable(t *testing.T) {
	t.Parallel()
	help := run(t, 0, "copy --from", "--help")
	for flag := range strings.FieldsSeq("addr store max-claims max-pending rate-limit trusted-proxy jwt-secret " +
		"jwks-url jwt-issuer jwt-audience " +
		"no-auth-host public-owners cors-origin admin-claim log-format access-log debug-addr shutdown-delay") {
		variable := "GRIDSTAKE_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
		if !regexp.MustCompile("--"+flag+"[= ]").MatchString(help) || !strings.Contains(help, "$"+variable) {
			t.Errorf("--help lacks --%s or %s", flag, variable)
		}
	}
}

func TestTheCommandTheSpecTheMetricAndTheChangelogHaveOneVersion(t *testing.T) {
	t.Parallel()
	spec, err := servertest.Spec()
	must(t, err)
	version := spec.Info.Version
	changelog, err := os.ReadFile("../CHANGELOG.md")
	must(t, err)
	for pattern, text := range map[string]string{
		`^gridstake %s \(commit ([0-9a-f]{40}|unknown).*journal format 3`: run(t, 0, "", "version"),
		`\ngridstake_build_info\{.*,version="%s"\} 1\n`:                   servertest.Start(t).Get(t, "/metrics").Body,
		`^# Changelog\s+## %s\n`:                                          string(changelog),
	} {
		if !regexp.MustCompile(fmt.Sprintf(pattern, regexp.QuoteMeta(version))).MatchString(text) {
			t.Errorf("%s is not in %.200q", version, text)
		}
	}
}

func TestACopyOfARunningServerIsABackup(t *testing.T) {
	t.Parallel()
	dir, r := t.TempDir(), newRush(t, 100_000)
	live, backup := filepath.Join(dir, "live.db"), filepath.Join(dir, "backup.db")
	s := servertest.Start(t, "--store", live)
	stop := r.at(8, s)
	r.awaitGrants(300, s)
	run(t, 0, "copied", "copy", "--from", live, "--to", backup)
	r.awaitGrants(10, s)
	stop()
	run(t, 1, "not empty", "copy", "--from", live, "--to", backup)
	run(t, 1, "in use", "copy", "--from", backup, "--to", live)
	all := r.check(s)

	must(t, s.Stop())
	must(t, os.Remove(live))
	run(t, 0, "copied", "copy", "--from", backup, "--to", live)
	restored := servertest.Start(t, "--store", live).All(t, "/claims?limit=1000").Claims
	if len(restored) < 300 || len(restored) >= len(all) || !reflect.DeepEqual(restored, all[:len(restored)]) {
		t.Errorf("the %d claims restored are not the first of the %d", len(restored), len(all))
	}
}
