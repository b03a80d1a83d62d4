# promtool test rules alerts_test.yml
# By default Prometheus scrapes once a minute. The cases have a sample every 61 seconds, since samples that fell
# exactly on the evaluations would give a window one more than it has in real life.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a hard rush on healthy replicas raises nothing
    interval: 61s
    input_series:
      - { series: 'up{job="gridstake", instance="a"}', values: 1x10 }
      - { series: 'gridstake_ready{job="gridstake", instance="a"}', values: 1x10 }
      - { series: 'gridstake_ready{job="gridstake", instance="b"}', values: 1x10 }
      - { series: 'gridstake_journal_position{job="gridstake", instance="a"}', values: 0+1000x10 }
      - { series: 'gridstake_journal_position{job="gridstake", instance="b"}', values: 900+1000x10 }
      - { series: 'gridstake_claims_total{job="gridstake", outcome="refused"}', values: 0+9600x10 }
      - { series: 'gridstake_claims_total{job="gridstake", outcome="shed"}', values: 0+400x10 }
      - { series: 'gridstake_claims_total{job="gridstake", outcome="failed"}', values: 0x10 }
      - { series: 'process_start_time_seconds{job="gridstake", instance="a"}', values: 0x10 }
      - { series: 'gridstake_refusals_total{job="gridstake", instance="a", code="plot_taken"}', values: 0+9600x10 }
      - { series: 'gridstake_refusals_total{job="gridstake", instance="a", code="registry_full"}', values: 0x10 }
      - { series: 'gridstake_http_requests_total{job="gridstake", route="/claims", status="409"}', values: 0+9600x10 }
      - { series: 'gridstake_http_requests_total{job="gridstake", route="/claims", status="503"}', values: 0+400x10 }
      - { series: 'gridstake_commit_duration_seconds_bucket{job="gridstake", le="0.25"}', values: 0+995x10 }
      - { series: 'gridstake_commit_duration_seconds_bucket{job="gridstake", le="0.5"}', values: 0+1000x10 }
      - { series: 'gridstake_commit_duration_seconds_bucket{job="gridstake", le="+Inf"}', values: 0+1000x10 }
      # A feed is one request that lasts for hours.
      - { series: 'gridstake_http_request_duration_seconds_bucket{job="gridstake", method="GET", route="/claims/events", le="10"}', values: 0x10 }
      - { series: 'gridstake_http_request_duration_seconds_bucket{job="gridstake", method="GET", route="/claims/events", le="+Inf"}', values: 0+50x10 }
    promql_expr_test:
      - { expr: "count_over_time(ALERTS[10m])", eval_time: 10m, exp_samples: [] }

  - name: one replica down is a warning, and all of them an outage
    interval: 61s
    input_series:
      - { series: 'up{job="gridstake", instance="a"}', values: 0x10 }
      - { series: 'gridstake_ready{job="gridstake", instance="b"}', values: 1x2 0x7 }
    alert_rule_test:
      - alertname: GridstakeServerDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: warning, job: gridstake, instance: a }
            exp_annotations: { summary: a does not answer. }
      - { alertname: GridstakeUnavailable, eval_time: 2m, exp_alerts: [] }
      - alertname: GridstakeUnavailable
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "No server is ready, so nobody can stake." }
      - { alertname: GridstakeServerNotReady, eval_time: 5m, exp_alerts: [] }
      - alertname: GridstakeServerNotReady
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: warning, job: gridstake, instance: b }
            exp_annotations: { summary: b is not ready. Its /readyz says why. }

  - name: a stuck replica is behind, but one that is loading is not
    interval: 61s
    input_series:
      - { series: 'gridstake_journal_position{job="gridstake", instance="a"}', values: 500+100x10 }
      - { series: 'gridstake_journal_position{job="gridstake", instance="stuck"}', values: 500x10 }
      - { series: 'gridstake_journal_position{job="gridstake", instance="loading"}', values: 0+10x10 }
      - { series: 'gridstake_ready{job="gridstake", instance="a"}', values: 1x10 }
      - { series: 'gridstake_ready{job="gridstake", instance="stuck"}', values: 1x10 }
      - { series: 'gridstake_ready{job="gridstake", instance="loading"}', values: 0x10 }
    alert_rule_test:
      - alertname: GridstakeReplicaBehind
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, job: gridstake, instance: stuck }
            exp_annotations: { summary: stuck is over two minutes behind another replica. }

  - name: stakes that keep failing are critical, but a short failover is not
    interval: 61s
    input_series:
      - { series: 'gridstake_claims_total{job="gridstake", instance="a", outcome="failed"}', values: 0+5x10 }
      - { series: 'gridstake_claims_total{job="gridstake", instance="b", outcome="failed"}', values: 0x2 900x7 }
    alert_rule_test:
      - alertname: GridstakeStakesFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: gridstake, instance: a, outcome: failed }
            exp_annotations: { summary: a cannot commit stakes. Its log has the cause. }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{instance="b", alertstate="firing"}[10m])', eval_time: 10m, exp_samples: [] }

  - name: one burst of rejections shows a full registry, for five minutes
    interval: 61s
    input_series:
      - { series: 'process_start_time_seconds{job="gridstake", instance="a"}', values: 0x20 }
      - { series: 'gridstake_refusals_total{job="gridstake", instance="a", code="registry_full"}', values: 0x9 500x10 }
    alert_rule_test:
      - { alertname: GridstakeRegistryFull, eval_time: 9m, exp_alerts: [] }
      - alertname: GridstakeRegistryFull
        eval_time: 11m
        exp_alerts: &full
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "The registry is at its limit of memory, claims or asteroids." }
      - { alertname: GridstakeRegistryFull, eval_time: 16m, exp_alerts: [] }

  - name: so does a burst before a server's first scrape
    interval: 61s
    input_series:
      - { series: 'process_start_time_seconds{job="gridstake", instance="a"}', values: _ 50x10 }
      - { series: 'gridstake_refusals_total{job="gridstake", instance="a", code="registry_full"}', values: _ 500x10 }
    alert_rule_test:
      - { alertname: GridstakeRegistryFull, eval_time: 2m, exp_alerts: *full }
      - { alertname: GridstakeRegistryFull, eval_time: 7m, exp_alerts: [] }

  - name: the replica with the lowest limit warns first
    interval: 61s
    input_series:
      - { series: 'gridstake_live_claims{job="gridstake", instance="a"}', values: 900x2 950x3 }
      - { series: 'gridstake_live_claims{job="gridstake", instance="b"}', values: 900x2 950x3 }
      - { series: 'gridstake_max_claims{job="gridstake", instance="a"}', values: 1000x6 }
      - { series: 'gridstake_max_claims{job="gridstake", instance="b"}', values: 2000x6 }
    alert_rule_test:
      - { alertname: GridstakeRegistryNearlyFull, eval_time: 2m, exp_alerts: [] }
      - alertname: GridstakeRegistryNearlyFull
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: The registry holds 95% of the claims that it may. }

  - name: memory runs short long before --max-claims
    interval: 1m
    input_series:
      - { series: 'gridstake_live_claims{job="gridstake", instance="a"}', values: 10x5 }
      - { series: 'gridstake_max_claims{job="gridstake", instance="a"}', values: 1000x5 }
      - { series: 'gridstake_claims_memory_bytes{job="gridstake", instance="a"}', values: 920x5 }
      - { series: 'gridstake_max_claims_memory_bytes{job="gridstake", instance="a"}', values: 1000x5 }
    alert_rule_test:
      - alertname: GridstakeRegistryNearlyFull
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: The registry holds 92% of the claims that it may. }

  - name: overload is measured over all replicas, and without the probes
    interval: 61s
    input_series:
      - { series: 'gridstake_claims_total{job="gridstake", instance="a", outcome="shed"}', values: 0+150x10 }
      - { series: 'gridstake_claims_total{job="gridstake", instance="b", outcome="granted"}', values: 0+450x10 }
      - { series: 'gridstake_http_requests_total{job="gridstake", instance="a", route="/claims", status="503"}', values: 0+150x10 }
      - { series: 'gridstake_http_requests_total{job="gridstake", instance="b", route="/claims", status="201"}', values: 0+450x10 }
      - { series: 'gridstake_http_requests_total{job="gridstake", instance="c", route="/readyz", status="503"}', values: 0+30x10 }
    alert_rule_test:
      - { alertname: GridstakeSheddingLoad, eval_time: 4m, exp_alerts: [] }
      - alertname: GridstakeSheddingLoad
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: 25% of stakes are turned away by overload or the rate limit. }
      - alertname: GridstakeServerErrors
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: 25% of requests get a 5xx status. }

  - name: a slow disk
    interval: 61s
    input_series:
      - { series: 'gridstake_commit_duration_seconds_bucket{job="gridstake", instance="a", le="0.25"}', values: 0+98x10 }
      - { series: 'gridstake_commit_duration_seconds_bucket{job="gridstake", instance="a", le="0.5"}', values: 0+100x10 }
      - { series: 'gridstake_commit_duration_seconds_bucket{job="gridstake", instance="a", le="+Inf"}', values: 0+100x10 }
      - { series: 'gridstake_http_request_duration_seconds_bucket{job="gridstake", method="POST", route="/claims", le="0.5"}', values: 0+98x10 }
      - { series: 'gridstake_http_request_duration_seconds_bucket{job="gridstake", method="POST", route="/claims", le="1"}', values: 0+100x10 }
      - { series: 'gridstake_http_request_duration_seconds_bucket{job="gridstake", method="POST", route="/claims", le="+Inf"}', values: 0+100x10 }
    alert_rule_test:
      - alertname: GridstakeSlowCommits
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning, job: gridstake, instance: a }
            exp_annotations: { summary: Over 1% of commits on a take more than 250 ms. }
      - alertname: GridstakeSlowStakes
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: Over 1% of stakes take more than 500 ms. }
