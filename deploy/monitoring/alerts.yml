# Rejected stakes raise no alert: in a rush, most are for land that is taken.
# A rate needs two samples, so no window is under 3 minutes: by default, Prometheus scrapes once a minute.
groups:
  - name: gridstake
    rules:
      - alert: GridstakeUnavailable
        expr: absent(gridstake_ready{job="gridstake"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No server is ready, so nobody can stake.

      - alert: GridstakeServerDown
        expr: up{job="gridstake"} == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: GridstakeServerNotReady
        expr: gridstake_ready{job="gridstake"} == 0
        for: 5m # Loading a long journal takes a while.
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is not ready. Its /readyz says why."

      - alert: GridstakeReplicaBehind
        # Replicas are scraped at different moments, so each is compared with where the others were two scrapes ago.
        expr: |
          gridstake_journal_position{job="gridstake"} < scalar(max(gridstake_journal_position{job="gridstake"} offset 2m))
          and gridstake_ready{job="gridstake"} == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is over two minutes behind another replica."

      - alert: GridstakeStakesFailing
        expr: rate(gridstake_claims_total{job="gridstake", outcome="failed"}[3m]) > 0
        for: 4m # longer than the window, in which one short failover stays
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot commit stakes. Its log has the cause."

      - alert: GridstakeRegistryFull
        # A server that has just started may reject a burst before its first scrape, which no increase would show.
        expr: |
          sum(
            increase(gridstake_refusals_total{job="gridstake", code="registry_full"}[5m]) > 0
            or gridstake_refusals_total{job="gridstake", code="registry_full"} > 0
              and on (instance) time() - process_start_time_seconds{job="gridstake"} < 5 * 60
          )
        labels: { severity: critical }
        annotations:
          summary: The registry is at its limit of memory, claims or asteroids.

      - alert: GridstakeRegistryNearlyFull
        expr: |
          max(
            gridstake_live_claims{job="gridstake"} / gridstake_max_claims{job="gridstake"} > 0.9
            or gridstake_claims_memory_bytes{job="gridstake"} / gridstake_max_claims_memory_bytes{job="gridstake"} > 0.9
          )
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: The registry holds {{ $value | humanizePercentage }} of the claims that it may.

      - alert: GridstakeServerErrors
        expr: |
          sum(rate(gridstake_http_requests_total{job="gridstake", status=~"5..", route!="/readyz"}[3m]))
          / sum(rate(gridstake_http_requests_total{job="gridstake", route!~"/healthz|/readyz|/metrics"}[3m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 5xx status."

      - alert: GridstakeSheddingLoad
        expr: |
          sum(rate(gridstake_claims_total{job="gridstake", outcome="shed"}[3m]))
          / sum(rate(gridstake_claims_total{job="gridstake"}[3m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of stakes are turned away by overload or the rate limit."

      - alert: GridstakeSlowStakes
        expr: |
          histogram_quantile(0.99, sum by (le) (
            rate(gridstake_http_request_duration_seconds_bucket{job="gridstake", method="POST", route="/claims"}[3m])
          )) > 0.5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of stakes take more than 500 ms.

      - alert: GridstakeSlowCommits
        expr: histogram_quantile(0.99, rate(gridstake_commit_duration_seconds_bucket{job="gridstake"}[3m])) > 0.25
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Over 1% of commits on {{ $labels.instance }} take more than 250 ms."
