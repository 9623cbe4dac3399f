# Copies every table of the source's default schema, and creates them in the target.
# Put in your own hosts, databases and credentials, then:
#   kubectl apply -f first-job.yaml
#   kubectl wait --for=condition=Complete lj/shop --timeout=1h
apiVersion: v1
kind: Secret
metadata: {name: shop-reader}
stringData: {username: reader, password: change-me}
---
apiVersion: v1
kind: Secret
metadata: {name: dw-writer}
stringData: {username: writer, password: change-me}
---
apiVersion: longshore.dev/v1
kind: LoadJob
metadata: {name: shop}
spec:
  source: {url: "jdbc:postgresql://shop-db:5432/shop", secretRef: {name: shop-reader}}
  target: {url: "jdbc:postgresql://warehouse:5432/dw", secretRef: {name: dw-writer}}
