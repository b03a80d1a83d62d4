package deploy_test

import (
	"fmt"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gridstake/internal/testonly/servertest"
)

type panel struct {
	Title      string
	Datasource struct{ UID string }
	Targets    []struct{ Expr string }
}

func panels(t *testing.T) []panel {
	t.Helper()
	text := read(t, "monitoring/grafana/dashboards/land-rush.json")
	all := servertest.Decode[struct{ Panels []panel }](t, servertest.Response{Body: text}).Panels
	if len(all) == 0 {
		t.Fatal("the dashboard has no panels")
	}
	return all
}

type alert struct{ Alert, Expr string }

func alerts(t *testing.T) (all []alert) {
	t.Helper()
	for _, group := range readYAML[struct{ Groups []struct{ Rules []alert } }](t, "monitoring/alerts.yml").Groups {
		all = append(all, group.Rules...)
	}
	if len(all) == 0 {
		t.Fatal("there are no alerts")
	}
	return all
}

// startPrometheus runs prometheus.yml, with its files beside it as Compose mounts them. It scrapes more often.
func startPrometheus(t *testing.T, target string) servertest.Client {
	t.Helper()
	dir, address := t.TempDir(), freeAddress(t)
	write(t, dir, "alerts.yml", read(t, "monitoring/alerts.yml"))
	write(t, dir, "targets.yml", substitute(t, read(t, "monitoring/targets/single.yml"), "gridstake:8080", hostOf(target)))
	config := write(t, dir, "prometheus.yml",
		substitute(t, read(t, "monitoring/prometheus.yml"), "scrape_interval: 5s", "scrape_interval: 1s"))
	prometheus := daemon(t, address, exec.Command(servertest.Need(t, "prometheus"),
		"--config.file", config, "--storage.tsdb.path", t.TempDir(), "--web.listen-address", address))
	servertest.Eventually(t, "Prometheus is ready", func() bool {
		response, err := prometheus.Try("GET", "/-/ready", "")
		return err == nil && response.Status == 200
	})
	return prometheus
}

// values returns the value of each series that a query, which must be valid, gives.
func values(t *testing.T, prometheus servertest.Client, query string) (all []string) {
	t.Helper()
	query = strings.ReplaceAll(query, "$__rate_interval", "5m")
	response, err := prometheus.Try("GET", "/api/v1/query?query="+url.QueryEscape(query), "")
	if err != nil || response.Status != 200 {
		t.Fatalf("%s: %v %s", query, err, response.Body)
	}
	type series struct{ Value [2]any } // a time and a string
	for _, s := range servertest.Decode[struct{ Data struct{ Result []series } }](t, response).Data.Result {
		all = append(all, fmt.Sprint(s.Value[1]))
	}
	return all
}

func hasData(t *testing.T, prometheus servertest.Client, query string) bool {
	t.Helper()
	return len(values(t, prometheus, query)) > 0
}

var selector = regexp.MustCompile(`\w+\{[^}]*\}|\b(gridstake|process|go)_\w+`)

func TestQueriesFindTheServersMetrics(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for Prometheus to scrape")
	}
	t.Parallel()
	servertest.Need(t, "prometheus")
	server := servertest.Start(t, "--max-claims", "1")
	server.Stake(t, square(0))
	server.Post(t, "/claims/batch", servertest.Batch(square(1)), 200) // whose one stake finds the registry full
	server.Post(t, "/claims", square(1).String(), 507)                // A status has no series until it has been sent.
	if full := server.Metric(t, `gridstake_refusals_total{code="registry_full"}`); full != 2 {
		t.Errorf("%v of 2 rejections were counted", full)
	}
	prometheus := startPrometheus(t, server.URL)
	servertest.Eventually(t, "there are two scrapes, as a rate needs", func() bool {
		return hasData(t, prometheus, "rate(gridstake_ready[5m])")
	})

	for _, p := range panels(t) {
		for _, target := range p.Targets {
			if slices.Contains(values(t, prometheus, target.Expr), "NaN") {
				t.Errorf("%s: an idle server gives NaN for %s", p.Title, target.Expr)
			}
		}
	}
	server.Post(t, "/claims", square(1).String(), 507)
	servertest.Eventually(t, "a scrape has seen the stake", func() bool {
		return hasData(t, prometheus, `rate(gridstake_http_requests_total{status="507"}[5m]) > 0`)
	})

	// A query can have data although a part of it selects nothing, and an alert has none while all is well.
	checkSelectors := func(name, query string) {
		selectors := selector.FindAllString(query, -1)
		if len(selectors) == 0 {
			t.Errorf("%s: found no selector in %s", name, query)
		}
		for _, s := range selectors {
			if !hasData(t, prometheus, s) {
				t.Errorf("%s: the server has no %s", name, s)
			}
		}
	}
	for _, p := range panels(t) {
		for _, target := range p.Targets {
			checkSelectors(p.Title, target.Expr)
			if !hasData(t, prometheus, target.Expr) {
				t.Errorf("%s: no data for %s", p.Title, target.Expr)
			}
		}
	}
	loaded, err := prometheus.Try("GET", "/api/v1/rules", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range alerts(t) {
		checkSelectors(a.Alert, a.Expr)
		if a.Alert == "GridstakeRegistryFull" && !hasData(t, prometheus, a.Expr) {
			t.Errorf("%s misses the rejections that came before the first scrape", a.Alert)
		}
		if !strings.Contains(loaded.Body, `"`+a.Alert+`"`) {
			t.Errorf("Prometheus has not loaded %s", a.Alert)
		}
	}
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	t.Parallel()
	const cases = "monitoring/alerts_test.yml"
	for _, a := range alerts(t) {
		if !strings.Contains(read(t, cases), "- alertname: "+a.Alert+"\n") {
			t.Errorf("%s has no case for %s", cases, a.Alert)
		}
	}
	if output, err := exec.Command(servertest.Need(t, "promtool"), "test", "rules", cases).CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, output)
	}
}

func TestPanelsUseTheProvisionedDatasource(t *testing.T) {
	provisioned := readYAML[struct{ Datasources []struct{ UID string } }](t,
		"monitoring/grafana/datasources/prometheus.yml")
	for _, p := range panels(t) {
		if uid := provisioned.Datasources[0].UID; p.Datasource.UID != uid {
			t.Errorf("%s uses %q, not %q", p.Title, p.Datasource.UID, uid)
		}
	}
}

// The limit is 20 million by default, so on an axis that it shares, every other line is flat.
func TestTheLimitOnClaimsHasAPanelOfItsOwn(t *testing.T) {
	for _, p := range panels(t) {
		for _, target := range p.Targets {
			if strings.Contains(target.Expr, "gridstake_max_claims") && len(p.Targets) > 1 {
				t.Errorf("%s shows the limit beside other lines", p.Title)
			}
		}
	}
}

func TestEveryMetricAndAlertIsDocumented(t *testing.T) {
	t.Parallel()
	var names []string
	for _, match := range regexp.MustCompile(`# TYPE (gridstake_\w+)`).FindAllStringSubmatch(servertest.Start(t).Get(t,
		"/metrics").Body, -1) {
		names = append(names, match[1])
	}
	if len(names) == 0 {
		t.Fatal("the server has no metrics")
	}
	for _, a := range alerts(t) {
		names = append(names, a.Alert)
	}
	page := read(t, "../docs/monitoring.md")
	for _, name := range names {
		if !strings.Contains(page, "| `"+name+"` |") {
			t.Errorf("docs/monitoring.md has no row for %s", name)
		}
	}
}

func TestReleasesAreCountedByReason(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t)
	server.Do(t, "DELETE", fmt.Sprint("/claims/", server.Stake(t, square(0)).ID), "", 204)
	server.Post(t, fmt.Sprint("/claims/", server.Stake(t, square(1)).ID, "/transfer"), `{"owner":"bo"}`, 201)
	for reason, want := range map[string]float64{"released": 1, "transferred": 1, "resized": 0, "expired": 0} {
		if got := server.Metric(t, fmt.Sprintf("gridstake_releases_total{reason=%q}", reason)); got != want {
			t.Errorf("%s: got %v, want %v", reason, got, want)
		}
	}
}
