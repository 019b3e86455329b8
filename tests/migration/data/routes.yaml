router_type: indexed
encoder:
  type: openai
  name: text-embedding-3-small
sparse_encoder: null
alpha: 0.7
top_k: 5
aggregation: mean
index:
  type: local
confidence_threshold: null
calibrator: null
refresh_interval: null
routes:
- name: billing
  utterances:
  - Why was I charged twice?
  - Refund order 1182
  - 'no'
  description: Invoices and refunds.
  confidence_threshold: 0.4
  metadata: {}
- name: general
  utterances:
  - Hello 👋
  - 'Ça va: bien?'
  description: null
  confidence_threshold: null
  metadata:
    team: front
