apiVersion: apps/v1
kind: Deployment
metadata:
  name: nginx
spec:
  replicas: 2
  selector:
    matchLabels: { app: jdrift-nginx }
  template:
    metadata:
      labels: { app: jdrift-nginx }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: nginx
          image: nginxinc/nginx-unprivileged:1.28-alpine
          ports:
            - { name: https, containerPort: 8443 }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          readinessProbe:
            tcpSocket: { port: https }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/nginx/nginx.conf, subPath: nginx.conf }
            - { name: config, mountPath: /etc/nginx/replicas.conf, subPath: replicas.conf }
            - { name: tls, mountPath: /etc/nginx/tls }
      volumes:
        - name: config
          configMap: { name: nginx }
        - name: tls
          secret: { secretName: jdrift-tls }
---
apiVersion: v1
kind: Service
metadata:
  name: jdrift
spec:
  type: LoadBalancer
  selector: { app: jdrift-nginx }
  ports:
    - { name: https, port: 443, targetPort: https }
