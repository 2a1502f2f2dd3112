# BuildGrid's configuration, which `.ci/farm` fills in.
server:
  - !channel
    address: "127.0.0.1:@PORT@"
    insecure-mode: true
authorization: { method: none }
monitoring: { enabled: false }
thread-pool-size: 100

connections:
  - !sql-connection &database
    connection-string: "@DATABASE@"
storages:
  - !disk-storage &storage
    path: "@STORAGE@"
caches:
  - !lru-action-cache &cache
    storage: *storage
    max-cached-refs: 4096
    cache-failed-actions: false
schedulers:
  - !sql-scheduler &scheduler
    sql: *database
    storage: *storage
    action-cache: *cache
    # How soon a dead worker is noticed, in seconds.
    bot-session-keepalive-timeout: 10
    max-job-attempts: 3

instances:
  - name: ""
    services:
      - !action-cache { cache: *cache }
      - !execution { scheduler: *scheduler, bots-long-poll-during-execution: false }
      - !cas { storage: *storage }
      - !bytestream { storage: *storage }
