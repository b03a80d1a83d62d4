package deploy_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

const (
	singleCompose   = "../docker-compose.yml"
	replicasCompose = "docker-compose.yml"
)

var replicaNames = []string{"replica-1", "replica-2", "replica-3"}

type service struct {
	Profiles, Ports, Volumes []string
	Environment              any // a map or a list
	Networks                 struct {
		Default struct {
			Address string `yaml:"ipv4_address"`
		}
	}
}

func servicesOf(t *testing.T, path string) map[string]service {
	t.Helper()
	return readYAML[struct{ Services map[string]service }](t, path).Services
}

func TestPlainComposeStartsOnlyTheService(t *testing.T) {
	var started []string
	for name, s := range servicesOf(t, singleCompose) {
		if len(s.Profiles) == 0 {
			started = append(started, name)
		}
	}
	if !slices.Equal(started, []string{"gridstake"}) {
		t.Errorf("docker compose up starts %v", started)
	}
}

func TestComposePublishesOnlyOnLoopback(t *testing.T) {
	for _, path := range []string{singleCompose, replicasCompose} {
		for name, s := range servicesOf(t, path) {
			for _, port := range s.Ports {
				if !strings.HasPrefix(port, "127.0.0.1:") {
					t.Errorf("%s: %s publishes %s", path, name, port)
				}
			}
		}
	}
}

// Docker would mount an empty directory in the place of a missing file.
func TestComposeMountsFilesThatExist(t *testing.T) {
	for _, path := range []string{singleCompose, replicasCompose} {
		for name, s := range servicesOf(t, path) {
			for _, volume := range s.Volumes {
				source, _, _ := strings.Cut(volume, ":")
				_, err := os.Stat(filepath.Join(filepath.Dir(path), source))
				if err != nil && strings.HasPrefix(source, ".") {
					t.Errorf("%s: %s: %v", path, name, err)
				}
			}
		}
	}
}

func TestReplicasTrustOnlyTheProxy(t *testing.T) {
	services := servicesOf(t, replicasCompose)
	proxy := services["proxy"].Networks.Default.Address
	for _, name := range replicaNames {
		environment, _ := services[name].Environment.(map[string]any)
		if trusted := environment["GRIDSTAKE_TRUSTED_PROXY"]; trusted != proxy {
			t.Errorf("%s trusts %v, and the proxy is at %q", name, trusted, proxy)
		}
	}
}

func TestPrometheusTargetsEveryServer(t *testing.T) {
	for path, names := range map[string][]string{singleCompose: {"gridstake"}, replicasCompose: replicaNames} {
		services := servicesOf(t, path)
		var got, want []string
		for _, volume := range services["prometheus"].Volumes {
			if source, found := strings.CutSuffix(volume, ":/etc/prometheus/targets.yml:ro"); found {
				got = readYAML[[]struct{ Targets []string }](t, filepath.Join(filepath.Dir(path), source))[0].Targets
			}
		}
		for _, name := range names {
			if _, found := services[name]; found {
				want = append(want, name+":8080")
			}
		}
		if len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: the targets are %v, not %v", path, got, want)
		}
	}
}

func TestComposePassesOnEveryVariableOfTheServer(t *testing.T) {
	t.Parallel()
	help, err := servertest.Command(servertest.Binary(t), "serve", "--help").Output()
	variables := regexp.MustCompile(`GRIDSTAKE_\w+`).FindAllString(string(help), -1)
	if err != nil || len(variables) == 0 {
		t.Fatalf("%v: %s", err, help)
	}
	for _, path := range []string{singleCompose, replicasCompose} {
		for _, variable := range variables {
			if !strings.Contains(read(t, path)+read(t, "../Dockerfile"), " "+variable) {
				t.Errorf("neither %s nor the image sets %s", path, variable)
			}
		}
	}
}
