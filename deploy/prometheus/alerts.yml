# docs/monitoring.md says what to do about each. Test with: promtool test rules alerts.test.yml
groups:
  - name: sluice-groups
    rules:
      # A burst raises the slope for five minutes at most, so one that is being worked off is quiet.
      - alert: SluiceGroupLagGrowing
        expr: |
          sum without (partition) (sluice_group_lag_messages) > 100
          and sum without (partition) (deriv(sluice_group_lag_messages[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }} on {{ $labels.topic }} is {{ humanize $value }} messages behind, and losing ground."

      - alert: SluiceGroupStalled
        expr: |
          sum without (partition) (sluice_group_lag_messages + sluice_group_pending_messages) > 0
          and sum without (partition) (rate(sluice_group_acked_messages_total[2m])) == 0
          and max without (partition) (sluice_group_paused) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.group }} on {{ $labels.topic }} has {{ humanize $value }} messages to do, and acks none."

      # increase() misses what a new series had counted before its first scrape.
      - alert: SluiceDeadLetters
        expr: |
          sum without (partition) (
            increase(sluice_group_dead_lettered_messages_total[15m]) > 0
            or (
              sluice_group_dead_lettered_messages_total > 0
              unless sluice_group_dead_lettered_messages_total offset 15m
            )
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }} on {{ $labels.topic }} has new dead letters."

  - name: sluice-broker
    rules:
      - alert: SluiceBrokerDown
        expr: up{job="sluice"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: SluiceDiskFilling
        expr: |
          sluice_disk_free_bytes / sluice_disk_size_bytes < 0.1
          or (
            sluice_disk_free_bytes / sluice_disk_size_bytes < 0.4
            and predict_linear(sluice_disk_free_bytes[1h], 4 * 3600) < 0
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The disk of {{ $labels.instance }} has {{ humanizePercentage $value }} free."

      # A broker at the edge refuses on and off.
      - alert: SluiceDiskFull
        expr: max_over_time(sluice_disk_full[2m]) == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} refuses publishes, because its disk is full."

      - alert: SluiceMemoryFilling
        expr: sluice_data_memory_bytes / sluice_data_memory_limit_bytes > 0.9
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is at {{ humanizePercentage $value }} of its data limit."

      - alert: SluiceDataDamaged
        expr: sluice_block_read_failures_total > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has found a damaged block. Its log names the file."
