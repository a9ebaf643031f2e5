# One append-only Redis. To use your own, drop this file and set REDIS_URL in dossier.yaml.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: dossier-redis
spec:
  serviceName: dossier-redis
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: dossier-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dossier-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8
          args: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            exec: {command: [redis-cli, ping]}
            periodSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: dossier-redis
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: dossier-redis}
  ports:
    - {name: redis, port: 6379}
---
# This Redis has no password, so only the bot may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dossier-redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: dossier-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: dossier}
      ports:
        - port: 6379
