{{- $labels := merge (include "facedown.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "facedown.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  # The alerts and the dashboard look for job="facedown".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "facedown.selector" (list . "server") | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: 15s
      {{- if .Values.tls.existingSecret }}
      scheme: https
      # Prometheus calls each pod by its address, which no certificate names.
      tlsConfig: {insecureSkipVerify: true}
      {{- end }}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "facedown.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "facedown.name" . }}-dashboard
  labels:
    grafana_dashboard: "1"
    {{- toYaml $labels | nindent 4 }}
data:
  facedown.json: | {{- .Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
