{{- if not .Values.redis.existingSecret }}
{{- $name := print (include "facedown.name" .) "-redis" }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace $name | dig "data" "password" "" | b64dec }}
{{- $password := $earlier | default (randAlphaNum 32) }}
{{- if .Values.redis.wait }}
{{- fail "redis.wait needs redis.existingSecret: the bundled Redis has no replica to wait for." }}
{{- end }}
{{- $bundled := .Values.redis.bundled }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "facedown.labels" (list . "redis") | nindent 4 }}
data:
  password: {{ b64enc $password | quote }}
  url: {{ printf "redis://:%s@%s:6379" $password $name | b64enc | quote }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "facedown.labels" (list . "redis") | nindent 4 }}
spec:
  selector: {{- include "facedown.selector" (list . "redis") | nindent 4 }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "facedown.labels" (list . "redis") | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels: {{- include "facedown.selector" (list . "redis") | nindent 6 }}
  template:
    metadata:
      # No version label: upgrading Facedown must not restart Redis.
      labels: {{- include "facedown.selector" (list . "redis") | nindent 8 }}
    spec:
      {{- include "facedown.podSecurity" 999 | nindent 6 }}
      imagePullSecrets: {{- toYaml .Values.image.pullSecrets | nindent 8 }}
      containers:
        - name: redis
          image: {{ quote $bundled.image }}
          {{- include "facedown.containerSecurity" . | nindent 10 }}
          command: [redis-server]
          args: [--dir, /data, --requirepass, $(REDISCLI_AUTH), --appendonly, "yes", --appendfsync, always,
                 --maxmemory, {{ quote $bundled.maxMemory }}, --maxmemory-policy, noeviction]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: {{ $name }}, key: password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            exec:
              command: [redis-cli, -e, ping]
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            tcpSocket: {port: redis}
          resources: {{- toYaml $bundled.resources | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $bundled.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ $bundled.storage }}}
{{- end }}
