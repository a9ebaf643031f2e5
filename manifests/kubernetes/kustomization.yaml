# Push an image, name it below, and then:
#   kubectl create secret generic dossier --from-env-file=.env
#   kubectl apply -k manifests/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - dossier.yaml
  - redis.yaml
images:
  - name: dossier
    newName: registry.example.com/dossier
    newTag: latest
