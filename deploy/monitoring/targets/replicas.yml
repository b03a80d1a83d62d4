# Each replica by name: a scrape through the proxy would reach a different one each time.
- targets: ["replica-1:8080", "replica-2:8080", "replica-3:8080"]
