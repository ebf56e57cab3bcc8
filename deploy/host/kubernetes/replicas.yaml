# Models, adapters, tokens and pooled drift.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 20Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: replica
spec:
  selector:
    matchLabels: { app: jdrift-replica }
  strategy:
    # No spare GPU is needed for an update.
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  template:
    metadata:
      labels: { app: jdrift-replica }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        # Otherwise each mount would open the private files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: jdrift
          image: jdrift
          args: [host, serve, --bind, 0.0.0.0, --device, cuda, --batch, "16", --cache-mb, "8192"]
          ports:
            - { name: http, containerPort: 8470 }
          resources:
            requests: { cpu: "2", memory: 12Gi }
            limits: { memory: 12Gi, nvidia.com/gpu: 1 }
          # It listens once the model is loaded. The first start also gets and exports it.
          startupProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 5
            failureThreshold: 240
          livenessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Until nginx has seen it go.
            preStop:
              exec: { command: [sleep, "10"] }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: data }
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: replicas
spec:
  clusterIP: None
  selector: { app: jdrift-replica }
  ports:
    - { name: http, port: 8470 }
---
# By CPU, which every cluster measures: a replica's search runs on one core, and fills it first.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: replica
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: replica }
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 600m }
  behavior:
    # Each change sends some editors to a replica that lacks their cache.
    scaleDown: { stabilizationWindowSeconds: 900 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: replica
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: jdrift-replica }
---
# Replicas speak plain HTTP. Label Prometheus's namespace with jdrift-scraper=true.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: replica
spec:
  podSelector:
    matchLabels: { app: jdrift-replica }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: jdrift-nginx }
        - namespaceSelector:
            matchLabels: { jdrift-scraper: "true" }
