# Example Prometheus rules. Every node reports the same figures, so each rule takes their maximum.
groups:
  - name: paydesk
    rules:
      - alert: PaydeskDown
        expr: absent(paydesk_deliveries_waiting)
        for: 2m
        labels: {severity: page}
        annotations: {summary: No Paydesk node can read its database.}
      - alert: PaydeskMessagesLate
        expr: |
          max by (consumer) (paydesk_outbox_oldest_seconds) > 300
          unless max by (consumer) (paydesk_consumer_state{state=~"paused|stuck"}) == 1
        for: 1m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.consumer }} is more than five minutes behind."}
      - alert: PaydeskDeadLetters
        expr: max by (consumer) (paydesk_outbox_dead_letters) > 0
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.consumer }} has dead letters to retry or skip."}
      - alert: PaydeskWebhooksRejected
        expr: max by (provider) (paydesk_recent_webhooks{verdict="rejected"}) > 0
        for: 15m
        labels: {severity: page}
        annotations: {summary: "Webhooks for {{ $labels.provider }} keep being rejected; has its secret changed?"}
      - alert: PaydeskProviderSilent
        expr: max by (provider) (paydesk_provider_silent) == 1
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.provider }} has sent nothing for unusually long."}
      - alert: PaydeskDeliveriesFailed
        expr: max(delta(paydesk_deliveries_failed[1h])) > 0
        labels: {severity: ticket}
        annotations: {summary: Deliveries were stored but could not be recorded.}
      - alert: PaydeskStaleLeases
        expr: max(paydesk_stale_leases) > 0
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: A lease has expired and no worker has taken it over.}
      - alert: PaydeskLeasesTooShort
        expr: max(paydesk_lease_handling_p99_seconds / paydesk_lease_length_seconds) > 0.66
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: Work takes nearly as long as a lease lasts.}
      - alert: PaydeskRetriesExhausted
        expr: max(paydesk_recent_conflicts{outcome="exhausted"}) > 0
        labels: {severity: ticket}
        annotations: {summary: Deliveries lost three races in a row and were deferred.}
      - alert: PaydeskPurchasesUnacknowledged
        expr: max(paydesk_purchases_unacknowledged) > 0
        labels: {severity: ticket}
        annotations: {summary: Google will refund purchases that the app has not acknowledged.}
      - alert: PaydeskCheckoutsStuck
        expr: max(paydesk_checkouts_stuck) > 0
        labels: {severity: page}
        annotations: {summary: A checkout or refund has stopped for an operator.}
