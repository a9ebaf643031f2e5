# The bot dials out to Slack, so it needs no Service or Ingress.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dossier
spec:
  # Slack allows an app ten sockets, and each replica opens two: with the surge, four replicas are the most.
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: dossier}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dossier}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      # Or the Redis Service would add DOSSIER_REDIS_* variables of its own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: dossier}
      containers:
        - name: dossier
          image: dossier
          envFrom:
            - secretRef: {name: dossier}
          env:
            - {name: REDIS_URL, value: "redis://dossier-redis:6379"}
            - {name: DOSSIER_HTTP_ADDR, value: ":9090"}
            - {name: DOSSIER_DATA_DIR, value: /data}
            - {name: DOSSIER_LOG_JSON, value: "true"}
          ports:
            - {name: http, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1536Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data # only what can be rebuilt; runs are in Redis
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dossier
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: dossier}
