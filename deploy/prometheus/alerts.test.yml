rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: Lag that keeps growing, and not lag that is level, tiny or being worked off
    interval: 1m
    input_series:
      - series: sluice_group_lag_messages{topic="t", group="slow", partition="0"}
        values: 0+40x30
      - series: sluice_group_lag_messages{topic="t", group="slow", partition="1"}
        values: 500-10x30
      - series: sluice_group_lag_messages{topic="t", group="level", partition="0"}
        values: 5000x30
      - series: sluice_group_lag_messages{topic="t", group="tiny", partition="0"}
        values: 0+1x30
      - series: sluice_group_lag_messages{topic="t", group="burst", partition="0"}
        values: 0x4 90000-100x25
    alert_rule_test:
      - alertname: SluiceGroupLagGrowing
        eval_time: 10m
        exp_alerts: []
      - alertname: SluiceGroupLagGrowing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, topic: t, group: slow}
            exp_annotations: {summary: "slow on t is 950 messages behind, and losing ground."}

  - name: A group with work and no acks, and not one that is idle, paused or acking anywhere
    interval: 1m
    input_series:
      - series: sluice_group_lag_messages{topic="t", group="absent", partition="0"}
        values: 7x30
      - series: sluice_group_pending_messages{topic="t", group="absent", partition="0"}
        values: 0x30
      - series: sluice_group_acked_messages_total{topic="t", group="absent", partition="0"}
        values: 0x30
      - series: sluice_group_paused{topic="t", group="absent", partition="0"}
        values: 0x30
      - series: sluice_group_lag_messages{topic="t", group="hung", partition="0"}
        values: 0x30
      - series: sluice_group_pending_messages{topic="t", group="hung", partition="0"}
        values: 3x30
      - series: sluice_group_acked_messages_total{topic="t", group="hung", partition="0"}
        values: 0+10x5 50x24
      - series: sluice_group_paused{topic="t", group="hung", partition="0"}
        values: 0x30
      - series: sluice_group_lag_messages{topic="t", group="idle", partition="0"}
        values: 0x30
      - series: sluice_group_pending_messages{topic="t", group="idle", partition="0"}
        values: 0x30
      - series: sluice_group_acked_messages_total{topic="t", group="idle", partition="0"}
        values: 9x30
      - series: sluice_group_paused{topic="t", group="idle", partition="0"}
        values: 0x30
      - series: sluice_group_lag_messages{topic="t", group="paused", partition="0"}
        values: 7x30
      - series: sluice_group_pending_messages{topic="t", group="paused", partition="0"}
        values: 0x30
      - series: sluice_group_acked_messages_total{topic="t", group="paused", partition="0"}
        values: 0x30
      - series: sluice_group_paused{topic="t", group="paused", partition="0"}
        values: 1x30
      - series: sluice_group_lag_messages{topic="t", group="busy", partition="0"}
        values: 7x30
      - series: sluice_group_pending_messages{topic="t", group="busy", partition="0"}
        values: 1x30
      - series: sluice_group_acked_messages_total{topic="t", group="busy", partition="0"}
        values: 0x30
      - series: sluice_group_paused{topic="t", group="busy", partition="0"}
        values: 0x30
      - series: sluice_group_lag_messages{topic="t", group="busy", partition="1"}
        values: 7x30
      - series: sluice_group_pending_messages{topic="t", group="busy", partition="1"}
        values: 1x30
      - series: sluice_group_acked_messages_total{topic="t", group="busy", partition="1"}
        values: 0+1x30
      - series: sluice_group_paused{topic="t", group="busy", partition="1"}
        values: 0x30
    alert_rule_test:
      - alertname: SluiceGroupStalled
        eval_time: 5m
        exp_alerts: []
      - alertname: SluiceGroupStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, topic: t, group: absent}
            exp_annotations: {summary: "absent on t has 7 messages to do, and acks none."}
          - exp_labels: {severity: critical, topic: t, group: hung}
            exp_annotations: {summary: "hung on t has 3 messages to do, and acks none."}

  - name: New dead letters, even before a group's first scrape, and not old ones or a restart
    interval: 1m
    input_series:
      - series: sluice_group_dead_lettered_messages_total{topic="t", group="failing", partition="0"}
        values: 0x20 2x30
      - series: sluice_group_dead_lettered_messages_total{topic="t", group="new", partition="0"}
        values: _x20 1x30
      - series: sluice_group_dead_lettered_messages_total{topic="t", group="old", partition="0"}
        values: 5x50
      - series: sluice_group_dead_lettered_messages_total{topic="t", group="restarted", partition="0"}
        values: 5x20 0x30
    alert_rule_test:
      - alertname: SluiceDeadLetters
        eval_time: 19m
        exp_alerts: []
      - alertname: SluiceDeadLetters
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, topic: t, group: failing}
            exp_annotations: {summary: "failing on t has new dead letters."}
          - exp_labels: {severity: warning, topic: t, group: new}
            exp_annotations: {summary: "new on t has new dead letters."}
      - alertname: SluiceDeadLetters
        eval_time: 40m
        exp_alerts: []

  - name: A broker that stays down, and not one missed scrape or another job
    interval: 1m
    input_series:
      - series: up{job="sluice", instance="down"}
        values: 1 1 0x9
      - series: up{job="sluice", instance="blip"}
        values: 1 1 1 0 1x7
      - series: up{job="other", instance="other"}
        values: 0x10
    alert_rule_test:
      - alertname: SluiceBrokerDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: down, job: sluice}
            exp_annotations: {summary: "down does not answer scrapes."}

  - name: A disk that is low or soon will be, and not one that is level or has plenty left
    interval: 1m
    input_series:
      - series: sluice_disk_size_bytes{instance="low"}
        values: 1000x30
      - series: sluice_disk_free_bytes{instance="low"}
        values: 50x30
      - series: sluice_disk_size_bytes{instance="falling"}
        values: 1000x30
      - series: sluice_disk_free_bytes{instance="falling"}
        values: 390-2x30
      - series: sluice_disk_size_bytes{instance="level"}
        values: 1000x30
      - series: sluice_disk_free_bytes{instance="level"}
        values: 200x30
      - series: sluice_disk_size_bytes{instance="roomy"}
        values: 1000x30
      - series: sluice_disk_free_bytes{instance="roomy"}
        values: 900-5x30
    alert_rule_test:
      - alertname: SluiceDiskFilling
        eval_time: 9m
        exp_alerts: []
      - alertname: SluiceDiskFilling
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: low}
            exp_annotations: {summary: "The disk of low has 5% free."}
          - exp_labels: {severity: warning, instance: falling}
            exp_annotations: {summary: "The disk of falling has 35% free."}

  - name: A full disk, until it has had room for a while
    interval: 1m
    input_series:
      - series: sluice_disk_full{instance="a"}
        values: 0 0 1 0x9
    alert_rule_test:
      - alertname: SluiceDiskFull
        eval_time: 1m
        exp_alerts: []
      - alertname: SluiceDiskFull
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a refuses publishes, because its disk is full."}
      - alertname: SluiceDiskFull
        eval_time: 6m
        exp_alerts: []

  - name: Memory near its limit
    interval: 1m
    input_series:
      - series: sluice_data_memory_limit_bytes{instance="a"}
        values: 100x30
      - series: sluice_data_memory_bytes{instance="a"}
        values: 80x9 95x20
    alert_rule_test:
      - alertname: SluiceMemoryFilling
        eval_time: 12m
        exp_alerts: []
      - alertname: SluiceMemoryFilling
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "a is at 95% of its data limit."}

  - name: A damaged block
    interval: 1m
    input_series:
      - series: sluice_block_read_failures_total{instance="a"}
        values: 0 0 1x9
    alert_rule_test:
      - alertname: SluiceDataDamaged
        eval_time: 1m
        exp_alerts: []
      - alertname: SluiceDataDamaged
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "a has found a damaged block. Its log names the file."}
