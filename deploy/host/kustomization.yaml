# kubectl apply --kustomize deploy/host: see docs/host.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: jdrift
resources:
  - kubernetes/replicas.yaml
  - kubernetes/nginx.yaml
configMapGenerator:
  - name: nginx
    files: [nginx.conf, kubernetes/replicas.conf]
images:
  # Name your registry here.
  - { name: jdrift, newName: jdrift, newTag: cuda }
